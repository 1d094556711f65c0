"""Keeps a loop to the wall clock, and counts what was late."""

import math
import time
from typing import Any

import numpy as np

_GIVE_UP = 0.25  # s: a loop that is further behind does not try to catch up
_BIN, _BINS = 1e-4, 10_000  # of latencies [s]


class Pace:
    """A period is late if it is done only after the next one was due."""

    def __init__(self, period: float, speed: float) -> None:
        self.period, self.speed = period, speed
        self.periods = self.late = 0
        self._busy_wall = 0.0
        self.restart()

    def restart(self) -> None:
        self._last = time.monotonic()
        self._due = self._last + self.period / self.speed

    @property
    def wait(self) -> float:
        return self._due - time.monotonic()

    def done(self) -> None:
        now = time.monotonic()
        self._due = max(self._due, now - _GIVE_UP) + self.period / self.speed
        self.periods += 1
        self.late += now > self._due and math.isfinite(self.speed)
        self._busy_wall += now - self._last
        self._last = now

    def figures(self) -> dict[str, Any]:
        factor = self.periods * self.period / self._busy_wall if self._busy_wall else None
        return {"periods": self.periods, "late_periods": self.late, "real_time_factor": factor}


class CommandTiming:
    """Latency runs from a command's sending to the first state that was simulated with it, in system time.

    A controller misses its deadline when its joint commands come further apart than that, in simulated time.
    """

    def __init__(self) -> None:
        self.deadline = 0.02
        self.refused = self.missed = 0
        self._counts = np.zeros(_BINS, np.int64)
        self._worst = 0.0
        self.restart()

    def restart(self) -> None:
        self._sent: list[int] = []
        self._last_of_loop = math.inf

    def accept(self, sent: int, now: float, is_loop: bool) -> None:
        self._sent.append(sent)
        if is_loop:
            self.missed += now - self._last_of_loop > self.deadline + 1e-9
            self._last_of_loop = now

    def answered(self) -> None:
        for sent in self._sent:
            latency = max(time.time_ns() - sent, 0) / 1e9
            self._counts[min(int(latency / _BIN), _BINS - 1)] += 1
            self._worst = max(self._worst, latency)
        self._sent.clear()

    def figures(self) -> dict[str, Any]:
        so_far = self._counts.cumsum()
        shares = {"latency_median": 0.5, "latency_99": 0.99} if so_far[-1] else {}
        latencies = {
            name: round(float(so_far.searchsorted(share * so_far[-1]) + 1) * _BIN, 4) for name, share in shares.items()
        }
        counts = {"commands": int(so_far[-1]), "refused": self.refused, "missed_deadlines": self.missed}
        return counts | latencies | ({"latency_worst": round(self._worst, 4)} if shares else {})
