"""What the plant needs of a rigid-body engine."""

from collections.abc import Mapping
from typing import Any, Protocol

import _mm_plant

from mm_dynamics.resolve import Setup


class Engine(Protocol):
    name: str
    version: str
    steps_between_checks: int  # about a tenth of a second's worth

    def start(self, setup: Setup, plant: "_mm_plant.Plant") -> None:
        """Takes the plant's present state as its own. May be called again, with another setup."""

    def start_together(self, setups: Mapping[str, Setup], plants: Mapping[str, "_mm_plant.Plant"]) -> None:
        """Likewise for robots by name, which agree on the step, the ground and gravity."""

    def advance(self, steps: int) -> None:
        """Steps natively and without the interpreter lock. Stops early at a fault of a plant."""

    def save(self) -> Any: ...

    def restore(self, saved: Any) -> None: ...


class SimulationError(RuntimeError):
    """The simulation diverged, or the engine gave up."""

    def __init__(self, time: float, cause: str) -> None:
        super().__init__(time, cause)
        self.time, self.cause = time, cause

    def __str__(self) -> str:
        return f"the simulation failed at {self.time:.6g} s: {self.cause}"
