"""The environment variables that commands run with."""

from __future__ import annotations

import os

from launcher.places import ROOT, search_path

_SEARCH_PATHS = (
    "PATH",
    "PYTHONPATH",
    "CMAKE_PREFIX_PATH",
    "GZ_CONFIG_PATH",
    "GZ_SIM_SYSTEM_PLUGIN_PATH",
    "LD_LIBRARY_PATH",
)


def activated(variables: dict[str, str]) -> dict[str, str]:
    """The caller's environment with `variables` set. Search paths are extended at the front."""
    environment = {**os.environ, **variables, "PYTHONNOUSERSITE": "1"}
    environment.pop("PYTHONHOME", None)
    for name in _SEARCH_PATHS:
        if name in variables:
            entries = variables[name].split(os.pathsep) + search_path(name)
            environment[name] = os.pathsep.join(dict.fromkeys(entries))
    return environment


def for_commands(variables: dict[str, str], workspace: str) -> dict[str, str]:
    """The activated environment, with this checkout's Python packages and the defaults that a user may override."""
    source = os.path.join(ROOT, "src")
    packages = [entry.path for entry in os.scandir(source) if entry.is_dir()]
    python_path = os.pathsep.join([variables["PYTHONPATH"], *sorted(packages)])
    # A simulation must never command a physical robot by accident.
    defaults = {
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"mm_{os.getuid()}",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    }
    if not os.access(source, os.W_OK):
        defaults["PYTHONPYCACHEPREFIX"] = os.path.join(workspace, "bytecode")
    return {**defaults, **activated({**variables, "PYTHONPATH": python_path}), "MM_LAUNCHER": "1"}
