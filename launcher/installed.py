"""A Gazebo that the machine already has: ROS 2's vendor packages, the system's, or a conda environment's."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from launcher.jobs import succeeds
from launcher.places import search_path
from launcher.progress import say
from launcher.toolchain import Toolchain

_CAN_BUILD_MODULES = """
import os, sys, sysconfig, venv
sys.exit(sys.version_info < (3, 11) or not os.path.exists(sysconfig.get_path("include") + "/Python.h"))
"""


def toolchain(prefix: Path) -> Toolchain | None:
    """The toolchain around the Gazebo in `prefix`, or None, with a note, if a part is missing."""
    path = os.pathsep.join([str(prefix / "bin"), *search_path("PATH")])
    compiler = shutil.which(os.environ.get("CXX") or "c++", path=path)
    # ROS's own modules are built for the system's Python, whichever one comes first on PATH.
    candidates = (prefix / "bin" / "python3", Path("/usr/bin/python3"), Path(sys.executable))
    python = next((one for one in candidates if one.exists() and succeeds([one, "-I", "-c", _CAN_BUILD_MODULES])), None)
    if compiler is None or python is None:
        missing = "a C++ compiler" if compiler is None else "Python 3.11 or later with its headers (python3-dev)"
        say(f"using conda-forge's Gazebo, because the one in {prefix} would need {missing}")
        return None

    # An upgrade that changes Python's minor version leaves the libraries installed for the old one unusable.
    version = subprocess.check_output([python, "-I", "-c", "import sys; print(sys.version_info[:2])"], text=True)
    variables = {"PATH": str(prefix / "bin"), "CMAKE_PREFIX_PATH": str(prefix)}
    return Toolchain(python, f"{python.resolve()} {version}", variables, missing_tools=("cmake>=3.24", "ninja"))
