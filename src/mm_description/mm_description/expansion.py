"""A URDF or Xacro file as plain URDF."""

import os
import re
import threading
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from mm_description.errors import InputError
from mm_description.packages import Packages
from mm_description.text import read_text

_xacro_lock = threading.Lock()  # xacro keeps its state in globals


def expand(path: Path, arguments: dict[str, Any], packages: Packages) -> tuple[ElementTree.Element, list[Path]]:
    """The <robot> element, and the files that it came from."""
    # The text is decoded already, so its declared encoding no longer holds.
    text, sources = re.sub(r"\A(\s*)<\?xml[^>]*\?>", r"\1", read_text(path)), [path]
    root = _parse(text, path)
    if path.suffix == ".xacro" or "xmlns:xacro" in text:
        text, included = _run_xacro(text, path, arguments, packages)
        root, sources = _parse(text, path), [path, *included]
    if root.tag != "robot":
        raise InputError(f"{path}: its top element is <{root.tag}>, but a URDF's is <robot>. Name a URDF or Xacro.")
    return root, sources


def _parse(text: str, path: Path) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        cause = str(error).partition(": line")[0]
        advice = 'Declare it on <robot>, as in xmlns:xacro="http://www.ros.org/wiki/xacro".'
        advice = advice if "prefix" in cause else "Check the tags and quotes there."
        raise InputError(f"{path}:{error.position[0]}: broken XML: {cause}. {advice}") from None


def _run_xacro(text: str, path: Path, arguments: dict[str, Any], packages: Packages) -> tuple[str, list[Path]]:
    import xacro
    from xacro import substitution_args

    mappings = {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in arguments.items()
    }
    with _xacro_lock:
        # xacro has no hook for $(find), and its own needs ROS.
        ros_find, substitution_args._eval_find = substitution_args._eval_find, lambda name: str(packages.find(name))
        try:
            xacro.init_stacks(os.path.abspath(path))
            xacro.all_includes.clear()
            document = xacro.parse(text)
            xacro.process_doc(document, mappings=mappings)
            return document.toxml(), [Path(name) for name in xacro.all_includes]
        except Exception as error:  # A Xacro file is code, and can raise anything.
            cause = " ".join(str(error).split()) or type(error).__name__
            inside = f" (in {xacro.filestack[-1]})" if len(xacro.filestack) > 1 else ""
            advice = "Give it under `xacro_args` in the robot file." if "argument" in cause else "Correct that."
            raise InputError(f"{path}: broken Xacro{inside}: {cause}. {advice}") from None
        finally:
            substitution_args._eval_find = ros_find
