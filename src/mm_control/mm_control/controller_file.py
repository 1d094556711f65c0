"""The layout of a ros2_control controller file, which is a ROS parameter file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Key = tuple[str | int, ...]

MANAGER = "controller_manager"
_PARAMETERS = "ros__parameters"


class LayoutError(ValueError):
    """Its arguments are the key at fault and the problem."""


@dataclass(frozen=True)
class Parameter:
    value: Any
    key: Key  # where the file has it


Nodes = dict[str, dict[str, Parameter]]


def read_nodes(data: dict[str, Any]) -> Nodes:
    """Each node's parameters under their dotted names, whatever its namespace. As in ROS, the later value wins."""
    sections = list(_sections(data, ()))
    nodes: Nodes = {}
    for name in dict.fromkeys(path[-1] for path, _ in sections if not _is_wildcard(path[-1])):
        nodes[name] = _gather(name, sections)
    nodes.setdefault(MANAGER, _gather(MANAGER, sections))
    for name in controller_types(nodes):
        nodes.setdefault(name, _gather(name, sections))
    return nodes


def controller_types(nodes: Nodes) -> dict[str, Parameter]:
    """A controller's type stands in the manager's section, or in its own."""
    own = {name: node["type"] for name, node in nodes.items() if "type" in node and "/" in str(node["type"].value)}
    listed = {name.removesuffix(".type"): one for name, one in nodes[MANAGER].items() if name.endswith(".type")}
    return own | listed


def for_any_namespace(nodes: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """A file's data, from each node's parameters."""
    return {f"/**/{name}": {_PARAMETERS: parameters} for name, parameters in nodes.items() if parameters}


def _sections(data: Any, key: Key) -> Iterator[tuple[list[str], dict[str, Parameter]]]:
    if not isinstance(data, dict):
        raise LayoutError(
            key, f"is outside any node's `{_PARAMETERS}`. Check its indentation, and the two underscores."
        )
    for name, value in data.items():
        path = [part for step in key for part in str(step).split("/") if part]
        if name != _PARAMETERS:
            yield from _sections({} if value is None else value, (*key, name))
        elif not path or not isinstance(value, dict | None):
            raise LayoutError((*key, name), "must be a mapping of parameters, under a node's name.")
        else:
            yield path, dict(_flatten(value or {}, (*key, name), ""))


def _flatten(data: dict[str, Any], key: Key, prefix: str) -> Iterator[tuple[str, Parameter]]:
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _flatten(value, (*key, name), f"{prefix}{name}.")
        else:
            yield prefix + name, Parameter(value, (*key, name))


def _gather(name: str, sections: list[tuple[list[str], dict[str, Parameter]]]) -> dict[str, Parameter]:
    gathered: dict[str, Parameter] = {}
    by_namespace: dict[str, dict[str, Parameter]] = {}
    for path, parameters in sections:
        if path[-1] == name or _is_wildcard(path[-1]):
            gathered |= parameters
        if path[-1] == name and not any(map(_is_wildcard, path)):
            by_namespace.setdefault("/" + "/".join(path[:-1]), {}).update(parameters)
    for namespace, parameters in by_namespace.items():
        for other in by_namespace.values():
            for shared in parameters.keys() & other.keys():
                if repr(parameters[shared].value) != repr(other[shared].value):
                    problem = f"differs from its value in the namespace {namespace}. Keep one robot's in a file."
                    raise LayoutError(other[shared].key, problem)
    return gathered


def _is_wildcard(part: str) -> bool:
    return part in ("*", "**")
