"""A user's controller file, with checked access to its values."""

import math
from dataclasses import dataclass, field
from typing import Any

from mm_control import controller_file
from mm_control.controller_file import MANAGER, Parameter
from mm_description import yaml_text
from mm_description.document import Document
from mm_description.errors import InputError
from mm_description.robot import Robot
from mm_description.text import read_text


@dataclass(frozen=True)
class Controller:
    """Remembers which parameters were asked for, so that the rest can be listed."""

    document: Document
    name: str
    kind: str
    parameters: dict[str, Parameter]
    used: set[str] = field(default_factory=lambda: {"type", "use_sim_time"})

    def get(self, name: str, default: Any = None) -> Any:
        self.used.add(name)
        return self.parameters[name].value if name in self.parameters else default

    def number(self, name: str, default: float, least: float = -math.inf, *, is_limit: bool = False) -> float:
        """A limit may be infinite, or NaN, which ros2_control takes for none."""
        value = self.get(name, default)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise self._wrong(name, "a number, with a decimal point and no unit or quotes")
        if name in self.parameters and (value < least or not (is_limit or math.isfinite(value))):
            raise self._wrong(name, f"{least:g} or more" if value < least else "a finite number")
        return default if math.isnan(value) else float(value)

    def flag(self, name: str, default: bool) -> bool:
        value = self.get(name, default)
        # ROS reads these words as YAML 1.1 does.
        words = dict.fromkeys(("y", "yes", "on"), True) | dict.fromkeys(("n", "no", "off"), False)
        value = words.get(str(value).lower(), value)
        if not isinstance(value, bool):
            raise self._wrong(name, "true or false")
        return value

    def names(self, name: str) -> list[str]:
        value = self.get(name, [])
        value = [value] if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(one, str) for one in value):
            raise self._wrong(name, "a list of names")
        return value

    def error(self, name: str, problem: str) -> InputError:
        if name in self.parameters:
            return self.document.error(self.parameters[name].key, problem)
        return InputError(f"{self.document.path}: {self.name}.{name}: {problem}")

    def _wrong(self, name: str, needed: str) -> InputError:
        value = self.parameters[name].value
        return self.error(name, f"is {'empty' if value is None else repr(value)}, but must be {needed}.")


@dataclass(frozen=True)
class ControllerFile:
    manager: Controller
    controllers: list[Controller]
    other_nodes: list[str]


def read_controllers(robot: Robot) -> ControllerFile | None:
    """The one that the robot file names, if any."""
    if robot.spec.controllers is None:
        return None
    path = robot.document.locate(("controllers",), robot.spec.controllers)
    document = Document(path, *yaml_text.parse(read_text(path), str(path)))
    try:
        nodes = controller_file.read_nodes(document.data if isinstance(document.data, dict) else {})
    except controller_file.LayoutError as error:
        raise document.error(*error.args) from None
    kinds = controller_file.controller_types(nodes)
    if not kinds:
        advice = f"Give each a `type` under `{MANAGER}: ros__parameters: NAME:`, as ros2_control needs."
        raise InputError(f"{path}: names no controller. {advice}")
    for kind in kinds.values():
        if not isinstance(kind.value, str) or "/" not in kind.value:
            raise document.error(kind.key, f"is {kind.value!r}, but must be a type such as `package/Controller`.")
    controllers = [Controller(document, name, kind.value, nodes[name]) for name, kind in kinds.items()]
    others = [name for name in nodes if name not in (MANAGER, *kinds)]
    return ControllerFile(Controller(document, MANAGER, "", nodes[MANAGER]), controllers, others)
