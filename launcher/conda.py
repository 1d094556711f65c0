"""Gazebo, a compiler and Python from conda-forge."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from launcher import pip, specification
from launcher.jobs import Job, provide
from launcher.places import ROOT, digest
from launcher.toolchain import Toolchain, environments


def toolchain() -> Toolchain:
    packages = specification.conda_packages()

    def create(job: Job) -> None:
        command = [_manager(), "create", "--yes", "--prefix", str(job.folder)]
        job.run(
            "installing Gazebo and a compiler from conda-forge (4 GB, once)",
            [*command, "--channel", "conda-forge", "--override-channels", *packages],
            {"MAMBA_ROOT_PREFIX": str(environments().parent / "mamba"), **os.environ},
        )

    prefix = provide(environments() / f"conda-{digest(platform.machine(), *packages)}", create)
    return Toolchain(prefix / "bin" / "python", prefix.name, _activation(prefix))


def _manager() -> str:
    for name in ("micromamba", "mamba", "conda"):
        found = shutil.which(name)
        if found:
            return os.path.abspath(found)
    return str(provide(environments() / "micromamba", _install_micromamba) / "prefix" / "bin" / "micromamba")


def _install_micromamba(job: Job) -> None:
    python, rattler = Path(sys.executable), job.folder / "rattler"
    install = [*pip.command(job, python), "install", "--only-binary", ":all:", "--target", str(rattler)]
    job.run("installing py-rattler from PyPI", [*install, "py-rattler"])
    job.run(
        "installing micromamba from conda-forge",
        [python, "-m", "launcher.micromamba", job.folder],
        {**os.environ, "PYTHONPATH": os.pathsep.join([ROOT, str(rattler)])},
    )


def _activation(prefix: Path) -> dict[str, str]:
    """What `conda activate` would set. Found once here, so that no later call has to start a shell."""
    script = 'for file in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$file" >&2; done; env -0'
    shell = shutil.which("bash") or "/bin/sh"
    bare = {"CONDA_PREFIX": str(prefix), "PATH": os.defpath}
    output = subprocess.run([shell, "-c", script], env=bare, stdin=subprocess.DEVNULL, capture_output=True).stdout
    pairs = (entry.partition("=") for entry in os.fsdecode(output).split("\0") if entry)
    return {
        **{name: value for name, _, value in pairs if name not in ("_", "PWD", "OLDPWD", "SHLVL")},
        "PATH": str(prefix / "bin"),
        # From the long name CMake works out those of ar and ranlib, which the machine itself may lack.
        "CXX": str(prefix / "bin" / f"{platform.machine()}-conda-linux-gnu-c++"),
        "CMAKE_GENERATOR": "Ninja",  # For colcon, as the machine may lack make too.
        "CMAKE_PREFIX_PATH": str(prefix),
        "GZ_CONFIG_PATH": str(prefix / "share" / "gz"),
    }
