"""Builds this checkout's C++."""

from __future__ import annotations

import json
import os
from pathlib import Path

from launcher import SetupError
from launcher.jobs import Job, remove
from launcher.places import ROOT
from launcher.variables import activated


def build(job: Job, folder: Path, variables: dict[str, str], sources: dict[str, tuple[int, int]]) -> None:
    """Brings `folder` up to date, from scratch if its contents cannot be trusted."""
    environment, venv = activated(variables), variables["VIRTUAL_ENV"]
    tools = [venv, environment.get("CXX", "")]
    # Exists only between builds, so a build that was killed leaves none.
    marker = folder / ".settled"
    if not _reusable(marker, tools, sources):
        remove(folder)
        folder.mkdir(parents=True)
        options = ["-G", "Ninja", f"-DPython_EXECUTABLE={venv}/bin/python"]
        job.run("configuring the C++", ["cmake", "-S", Path(ROOT, "cmake"), "-B", folder, *options], environment)

    marker.unlink(missing_ok=True)
    state = json.dumps({"tools": tools, "dates": {path: date for path, (date, _) in sources.items()}})
    # Ninja's default is two jobs more than there are cores, and each of Gazebo's takes over a gigabyte.
    jobs = environment.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    try:
        # Ninja stops its compilers when it is terminated. `cmake --build` would leave them running.
        job.run("compiling the C++", ["ninja", "-j", jobs], environment, cwd=folder)
    except SetupError:
        marker.write_text(state)  # A compiler's error leaves the folder in order.
        raise
    marker.write_text(state)


def _reusable(marker: Path, tools: list[str], sources: dict[str, tuple[int, int]]) -> bool:
    try:
        state = json.loads(marker.read_text())
    except (OSError, ValueError):
        return False
    # Ninja overlooks a file that changed and kept an old date, as one unpacked from an archive does.
    built = marker.stat().st_mtime_ns
    overlooked = any(state["dates"].get(path, date) != date and date < built for path, (date, _) in sources.items())
    return state.get("tools") == tools and not overlooked
