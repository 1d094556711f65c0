"""YAML 1.2 to plain data, keeping the line of every key."""

import io
from typing import Any

from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from mm_description.errors import InputError

Key = tuple[str | int, ...]

# Aliases can make a short file stand for billions of values.
_MOST_VALUES = 1_000_000
_TAG = "tag:yaml.org,2002:"


def parse(text: str, origin: str) -> tuple[Any, dict[Key, int]]:
    """`origin` names the text in errors."""
    yaml = YAML(typ="safe", pure=True)
    lines: dict[Key, int] = {}
    count = 0

    def convert(node: Any, key: Key) -> Any:
        nonlocal count
        count += 1
        line = lines.setdefault(key, node.start_mark.line + 1)
        if count > _MOST_VALUES:
            raise InputError(f"{origin}: holds over {_MOST_VALUES} values. Use fewer, or fewer aliases.")
        if not node.tag.startswith(_TAG) or node.tag.startswith(_TAG + "python"):
            raise InputError(f"{origin}:{line}: the tag {node.tag} is not allowed. Write a plain value.")
        if isinstance(node, SequenceNode):
            return [convert(item, (*key, index)) for index, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return convert_mapping(node, key)
        if node.tag.removeprefix(_TAG) not in ("int", "float", "bool", "null"):
            return node.value
        try:
            return yaml.constructor.construct_object(node)
        except (ValueError, KeyError, IndexError):
            return node.value

    def convert_mapping(node: Any, key: Key) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for name, value in node.value:
            line = name.start_mark.line + 1
            if name.tag == _TAG + "merge":
                sources = value.value if isinstance(value, SequenceNode) else [value]
                if not all(isinstance(source, MappingNode) for source in sources):
                    raise InputError(f"{origin}:{line}: `<<` must be followed by an alias of a mapping.")
                for source in sources:
                    merged = {**convert(source, key), **merged}
            elif not isinstance(name.value, str):
                raise InputError(f"{origin}:{line}: a key must be a plain name.")
            elif name.value in own:
                first = lines[(*key, name.value)]
                raise InputError(f'{origin}:{line}: "{name.value}" is given on line {first} too. Remove one.')
            else:
                lines[(*key, name.value)] = line
                own[name.value] = convert(value, (*key, name.value))
        return {**merged, **own}

    try:
        root = yaml.compose(text)
        return (None if root is None else convert(root, ())), lines
    except MarkedYAMLError as error:
        raise InputError(_explain(error, origin)) from None
    except (YAMLError, AssertionError) as error:
        raise InputError(f"{origin}: broken YAML: {str(error).splitlines()[0]}. Remove that.") from None
    except RecursionError:
        raise InputError(f"{origin}: is nested without end. Remove the alias that refers to itself.") from None


def _explain(error: MarkedYAMLError, origin: str) -> str:
    mark = error.problem_mark or error.context_mark
    place = f"{origin}:{mark.line + 1}" if mark else origin
    if "'\\t'" in str(error.problem):
        return f"{place}: broken YAML: a tab cannot indent. Use spaces."
    opened = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"{place}: broken YAML: {error.problem}{opened}. Check the indentation, colons and brackets there."


def dump(data: Any, *, compact: bool = True) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = None if compact else False
    yaml.width = 120
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    stream = io.StringIO()
    yaml.dump(data, stream)
    return stream.getvalue()
