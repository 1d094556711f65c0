"""Gazebo behind the engine interface."""

import importlib
import itertools
import os
import threading
from typing import Any, NoReturn

import _mm_plant

from mm_description.errors import InputError
from mm_dynamics.resolve import Setup
from mm_gazebo import sdf

_worlds = itertools.count()


class Gazebo:
    name = "gazebo"
    steps_between_checks = 500

    def __init__(self) -> None:
        self._module = importlib.import_module("_mm_gazebo")
        self.version: str = self._module.version
        self.runner: Any = None

    def start(self, setup: Setup, plant: "_mm_plant.Plant") -> None:
        self._discover()
        self.runner = None
        world = sdf.bare_world(setup, f"mm_{os.getpid()}_{next(_worlds)}")
        bodies = sdf.named_config(setup)["body"]
        links, joints = [body["link"] for body in bodies], [body["joint"] for body in bodies[1:]]
        self.runner = self._module.Runner(world, sdf.model_name(setup), links, joints, plant)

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
        waiting = threading.Thread(target=self._module.wait_for_discovery, daemon=True)
        waiting.start()
        waiting.join()
