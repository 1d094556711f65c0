"""What the two sources of Gazebo, `conda` and `installed`, both give."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from launcher.places import cache


@dataclass(frozen=True)
class Toolchain:
    """A Gazebo, with a compiler and a Python that suit it."""

    python: Path
    identity: str  # Changes whenever what was installed on top of it can no longer be used.
    variables: dict[str, str]
    missing_tools: tuple[str, ...] = ()  # To be taken from PyPI.


def environments() -> Path:
    """The folder of the environments that all checkouts share."""
    return Path(cache(), "environments").resolve()
