"""The Python libraries from PyPI, in a virtual environment on top of the toolchain's Python."""

from __future__ import annotations

import os
from pathlib import Path

from launcher import SetupError, pip, specification
from launcher.jobs import Job, provide
from launcher.places import digest
from launcher.progress import say
from launcher.toolchain import Toolchain, environments


def install(toolchain: Toolchain) -> Path:
    """Returns the virtual environment. Being a layer of its own, a new library does not reinstall Gazebo."""
    packages = [*specification.python_packages(), *toolchain.missing_tools]
    ros = [] if os.environ.get("ROS_DISTRO") else specification.python_packages(("ros",))

    def create(job: Job) -> None:
        python = job.folder / "bin" / "python"
        # The system's packages stay visible for ROS's sake. Debian's venv works only without pip.
        venv = ["-I", "-m", "venv", "--system-site-packages", "--without-pip"]
        job.run("creating a Python environment", [toolchain.python, *venv, job.folder])
        # With a pip of its own, `./mm shell pip install` changes this layer and not the one below.
        job.run("installing pip", [*pip.command(job, python), "install", "--ignore-installed", "pip"])
        job.run("installing the Python libraries from PyPI", [python, "-I", "-m", "pip", "install", *packages])
        if ros:
            _try_to_install_ros(job, python, ros)

    return provide(environments() / f"python-{digest(toolchain.identity, *packages, *ros)}", create)


def ros_variables(venv: Path) -> dict[str, str]:
    """What rclpy's wheels would restart each Python to set. That aborts `gz sim`, which has a Python inside."""
    folders = sorted(map(str, venv.glob("lib/python*/site-packages/ros_*.libs")))
    if not folders:
        return {}
    return {"LD_LIBRARY_PATH": os.pathsep.join([str(venv / "lib"), *folders]), "_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1"}


def _try_to_install_ros(job: Job, python: Path, wheels: list[str]) -> None:
    """They exist for few platforms, and only the live commands need them."""
    try:
        job.run("installing rclpy from PyPI", [python, "-I", "-m", "pip", "install", "--only-binary=:all:", *wheels])
    except SetupError:
        say(f"rclpy could not be installed, so `mm sim` needs a sourced ROS 2. The log is {job.log}")
