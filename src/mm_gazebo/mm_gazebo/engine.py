"""Gazebo behind the engine interface."""

import importlib
import itertools
import os
import threading
from collections.abc import Mapping
from typing import Any, NoReturn

import _mm_plant

from mm_description.errors import InputError
from mm_dynamics.resolve import Setup
from mm_gazebo import sdf
from mm_gazebo.scenery import Scenery

_worlds = itertools.count()


class Gazebo:
    name = "gazebo"
    steps_between_checks = 500

    def __init__(self) -> None:
        self._module = importlib.import_module("_mm_gazebo")
        self.version: str = self._module.version
        self.runner: Any = None
        self.scenery: Scenery | None = None  # for a live simulation; without it there is only physics

    def start(self, setup: Setup, plant: "_mm_plant.Plant") -> None:
        self.start_together({"": setup}, {"": plant})

    def start_together(self, setups: Mapping[str, Setup], plants: Mapping[str, "_mm_plant.Plant"]) -> None:
        self._discover()
        self.runner = None
        robots = []
        for name, model in sdf.model_names(setups).items():
            bodies = sdf.named_config(setups[name])["body"]
            robots.append((plants[name], model, [one["link"] for one in bodies], [one["joint"] for one in bodies[1:]]))
        if self.scenery is None:
            self.runner = self._module.Runner(sdf.own_world(setups, f"mm_{os.getpid()}_{next(_worlds)}"), robots)
            return
        self.runner = self._module.Runner(self.scenery.world(setups), robots)
        for fault in filter(None, (plant.fault for plant in plants.values())):
            raise InputError(f"{fault}. Check `initial`, and the description's sensors by Gazebo's first message.")
        self.scenery.open(self.runner)

    def advance(self, steps: int) -> None:
        self.runner.advance(steps)

    def save(self) -> NoReturn:
        raise InputError('Gazebo cannot save or restore its whole state. Use engine="mujoco".')

    def restore(self, saved: Any) -> NoReturn:
        self.save()

    def _discover(self) -> None:
        """The first server of a process waits two seconds for peers. Waiting in a thread lets Ctrl-C through."""
        os.environ.setdefault("GZ_IP", "127.0.0.1")
        os.environ.setdefault("GZ_PARTITION", f"mm_{os.getpid()}")
        waiting = threading.Thread(target=self._module.topics, daemon=True)
        waiting.start()
        waiting.join()
