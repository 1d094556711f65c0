"""Chooses the rigid-body engine."""

from mm_description.errors import InputError, unknown
from mm_dynamics.engine import Engine
from mm_gazebo.engine import Gazebo
from mm_mujoco.engine import Mujoco

ENGINES: dict[str, type[Gazebo | Mujoco]] = {"gazebo": Gazebo, "mujoco": Mujoco}
HOW_TO_GET = {
    "gazebo": "In a clone of mm, `./mm demo` installs it without root. With ROS 2 Jazzy, build mm with colcon.",
    "mujoco": "In a clone of mm, `./mm demo` or `pip install .` installs it.",
}


def open_engine(name: str | None = None) -> Engine:
    """By default the first that is installed."""
    if name is not None and name.lower() not in ENGINES:
        raise InputError(f"engine: {unknown('engine', name, ENGINES)}")
    problems = []
    for candidate in [name.lower()] if name else ENGINES:
        try:
            return ENGINES[candidate]()
        except (ImportError, OSError) as error:
            problems.append(f"{candidate} {absence(error)}. {HOW_TO_GET[candidate]}")
    raise InputError(f"engine: {' '.join(problems)} `mm doctor` lists what is here.")


def absence(error: Exception) -> str:
    return "is not part of this installation" if isinstance(error, ModuleNotFoundError) else f"does not load ({error})"
