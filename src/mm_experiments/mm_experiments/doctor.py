"""Says what is installed, what is missing and what to type."""

import importlib.metadata
import importlib.util
import os
import platform
import shutil
import sys

from mm_description.errors import InputError, unknown

_LIBRARIES = (
    "joblib",
    "numpy",
    "plotly",
    "pydantic",
    "rich",
    "rosbags",
    "ruamel.yaml",
    "scipy",
    "transforms3d",
    "xacro",
)
_LOOPBACK = "127.0.0.1"


def examine(engine: str | None) -> bool:
    """Whether mm can run: on `engine`, or else on any."""
    _say("ok", "Python", f"{platform.python_version()} at {sys.executable}")
    missing = [name for name in _LIBRARIES if not _is_installed(name)]
    if missing:
        _say("MISSING", "libraries", f"Type: {sys.executable} -m pip install {' '.join(missing)}")
        return False
    _say("ok", "libraries", ", ".join(f"{name} {_version(name)}".strip() for name in _LIBRARIES))
    if not _is_installed("_mm_plant"):
        _say("MISSING", "plant", "Its C++ is not built. In a clone of mm, type `./mm demo` or `pip install .`")
        return False

    from mm_experiments.engines import ENGINES

    if engine is not None and engine not in ENGINES:
        raise InputError(f"engine: {unknown('engine', engine, ENGINES)}")
    working = [name for name in ENGINES if _works(name)]
    if "gazebo" in working:
        _examine_gazebo()
    _examine_ros()
    print(f"\nThe default engine is {working[0]}. Try: mm demo" if working else "\nNo engine works.")
    return engine in working if engine else bool(working)


def _works(name: str) -> bool:
    from mm_dynamics.engine import SimulationError
    from mm_experiments.engines import ENGINES, HOW_TO_GET, absence
    from mm_experiments.stepping import load

    try:
        version = ENGINES[name]().version
        load("mr1", engine=name).step(10)
    except (ImportError, OSError) as error:
        _say("MISSING", name, f"It {absence(error)}. {HOW_TO_GET[name]}")
    except (InputError, SimulationError) as error:
        _say("BROKEN", name, f"{error}. {HOW_TO_GET[name]}")
    else:
        _say("ok", name, f"{version}, and MR-1 steps on it")
        return True
    return False


def _examine_gazebo() -> None:
    command = shutil.which("gz")
    _say("ok" if command else "absent", "gz sim", command or "Not on PATH. Type `./mm shell` to get it.")
    address = os.environ.get("GZ_IP", _LOOPBACK)
    if address == _LOOPBACK:
        _say("ok", "discovery", "on this machine only")
    else:
        _say("OPEN", "discovery", f"GZ_IP is {address}, so other machines may hear Gazebo. Type: unset GZ_IP")


def _examine_ros() -> None:
    try:
        importlib.import_module("mm_experiments.live.session")
    except InputError as error:
        _say("absent", "rclpy", f"For sim, play and twin: {error}")
        return
    _say("ok", "rclpy", os.environ.get("ROS_DISTRO") or "from PyPI, a community's build")
    for module, use in (
        ("tf2_msgs", "a live /tf"),
        ("launch_ros", "ros2 launch"),
        ("controller_manager", "ros2_control"),
    ):
        found = _is_installed(module)
        _say(
            "ok" if found else "absent",
            module,
            f"for {use}" + ("" if found else ". Source ROS 2 Jazzy, or see docker/."),
        )


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def _version(distribution: str) -> str:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return ""


def _say(state: str, subject: str, text: str) -> None:
    print(f"{state:8}{subject:20}{text}", flush=True)
