"""The folder that a run's results go to."""

import itertools
import json
import os
import re
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import WriterError

from mm_description import yaml_text
from mm_description.errors import InputError
from mm_description.text import read_text
from mm_dynamics.resolve import Setup
from mm_experiments.bag.writer import BagFile
from mm_experiments.experiment import Experiment, Source
from mm_gazebo.sdf import exported_world

_INPUTS = ("experiment.yaml", "robot.yaml", "robot.urdf", "world.sdf", "controllers.yaml")
_BAG_FILE = re.compile(r"metadata\.yaml(\.tmp)?|bag\.mcap")


def unused_folder(name: str) -> Path:
    folders = (Path("results", f"{name}-{number}" if number > 1 else name) for number in itertools.count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))


class Folder:
    """Making one only checks it, so that bad input found later leaves earlier results alone."""

    def __init__(self, path: Source, overwrite: bool) -> None:
        self.path = Path(os.path.expanduser(path))
        self.bag, self.summary, self.report = (self.path / name for name in ("bag", "summary.json", "report.html"))
        self._inputs = [self.path / "inputs" / name for name in _INPUTS]
        if os.path.lexists(self.path) and not os.path.isdir(self.path):
            raise InputError(f"{self.path}: is a file, but --out needs a folder. Choose another name.")
        found = [one for one in (self.bag, self.summary, self.report, *self._inputs) if os.path.lexists(one)]
        if found and not overwrite:
            raise InputError(f"{self.path}: already holds results. Choose another --out, or add --overwrite.")
        self._earlier = [one for one in found if one != self.bag]
        if self.bag in found:
            files = list(self.bag.iterdir()) if self.bag.is_dir() and not self.bag.is_symlink() else [self.bag]
            if not all(_BAG_FILE.fullmatch(file.name) for file in files):
                raise InputError(f"{self.bag}: holds files that mm did not write. Move them, or choose another --out.")
            self._earlier += [*files, self.bag]

    def protect(self, recording: Path) -> None:
        if any(os.path.realpath(one) == os.path.realpath(recording) for one in self._earlier):
            raise InputError(f"{self.path}: holds the recording itself, which would be lost. Choose another --out.")

    def begin(self, experiment: Experiment, setup: Setup, source: str = "simulated") -> BagFile:
        """Removes earlier results, writes the inputs, and opens the bag."""
        try:
            for earlier in self._earlier:
                earlier.rmdir() if earlier == self.bag else earlier.unlink()
            self._inputs[0].parent.mkdir(parents=True, exist_ok=True)
            bag = BagFile(self.bag, source)
            self._write_inputs(experiment, setup)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}. Choose another --out.") from None
        except WriterError:
            raise InputError(f"{self.path}: another run has just taken it. Choose another --out.") from None
        return bag

    def _write_inputs(self, experiment: Experiment, setup: Setup) -> None:
        """With overrides applied and Xacro expanded. Meshes and recordings stay where they are."""
        robot = experiment.robot
        own = experiment.document.data | {"robot": "robot.yaml"}
        packages = {name: os.path.abspath(folder) for name, folder in robot.description.packages.items()}
        kept = {key: value for key, value in robot.document.data.items() if key not in ("xacro_args", "packages")}
        needed = {name: folder for name, folder in packages.items() if f"package://{name}/" in robot.description.text}
        robots = kept | {"urdf": "robot.urdf"} | ({"packages": needed} if needed else {})
        controllers = []
        if robot.spec.controllers:
            controllers = [read_text(robot.document.locate(("controllers",), robot.spec.controllers))]
            robots["controllers"] = "controllers.yaml"
        world = exported_world(experiment.resolve() if setup.external else setup)  # It runs with no ROS.
        texts = (yaml_text.dump(own), yaml_text.dump(robots), robot.description.text, world)
        for path, text in zip(self._inputs, (*texts, *controllers), strict=False):
            path.write_text(text, "utf-8")

    def write_summary(self, summary: dict[str, Any]) -> None:
        self.summary.write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n", "utf-8")
