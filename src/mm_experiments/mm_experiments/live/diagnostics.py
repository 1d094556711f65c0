"""Publishes figures as ROS diagnostics."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from mm_experiments.bag.messages import BILLION, serialize
from mm_experiments.live.session import Session

OK, WARN, ERROR, STALE = range(4)
_KIND = "diagnostic_msgs/msg/DiagnosticArray"


class Status(NamedTuple):
    name: str
    level: int
    message: str
    figures: Mapping[str, Any]


class Diagnostics:
    def __init__(self, session: Session) -> None:
        self._publisher = session.publisher("/diagnostics", _KIND)
        self._node = session.node.get_fully_qualified_name()
        self._sent = time.monotonic()

    @property
    def due(self) -> bool:
        return time.monotonic() - self._sent >= 1

    def publish(self, stamp: int, statuses: list[Status]) -> None:
        self._sent = time.monotonic()
        entries = [
            (level, f"{self._node}: {name}", message, "mm", [(key, str(value)) for key, value in figures.items()])
            for name, level, message, figures in statuses
        ]
        self._publisher.publish(serialize(_KIND, {"header": (divmod(stamp, BILLION), ""), "status": entries}))
