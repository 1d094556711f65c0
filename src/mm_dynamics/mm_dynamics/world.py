"""Robots that are stepped together."""

from collections.abc import Mapping

from mm_description.errors import InputError
from mm_dynamics.engine import Engine, SimulationError
from mm_dynamics.resolve import Setup
from mm_dynamics.simulation import Stepper


class World:
    """Each robot has a name, which is empty for one that is alone, and a stepper for its plant and its samples."""

    def __init__(self, setups: Mapping[str, Setup], engine: Engine) -> None:
        if len(setups) != 1:
            raise InputError("A world holds one robot.")
        self.setups, self.engine = dict(setups), engine
        self.step = next(iter(setups.values())).step
        self.reset()

    def reset(self) -> None:
        """Goes back to time zero, with new plants."""
        self.robots = {name: Stepper(setup, self.engine) for name, setup in self.setups.items()}

    @property
    def steps(self) -> int:
        return next(iter(self.robots.values())).plant.steps

    @property
    def failure(self) -> SimulationError | None:
        return next((robot.failure for robot in self.robots.values() if robot.failure), None)

    def advance(self, steps: int) -> None:
        self.engine.advance(steps)
