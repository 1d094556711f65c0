"""The outermost points of a collision mesh. MuJoCo collides their hull, and casters are found by them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np
from transforms3d.axangles import axangle2aff

from mm_description.geometry import Array

_STL_HEADER = 84
_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def hull_points(path: Path) -> Array | None:
    """None if the file is not STL, OBJ or COLLADA. Raises ValueError if it is broken."""
    suffix = path.suffix.lower()
    return _hull_points(suffix, path.read_bytes()) if suffix in (".stl", ".obj", ".dae") else None


@lru_cache(maxsize=32)
def _hull_points(suffix: str, content: bytes) -> Array:
    from scipy.spatial import ConvexHull  # Slow to import, and most robots have no collision mesh.

    try:
        points = _collada(content) if suffix == ".dae" else _listed(content)
    except (ParseError, KeyError, IndexError, RecursionError) as error:
        raise ValueError(f"it is not valid COLLADA ({error})") from None
    points = np.unique(points, axis=0)
    if len(points) < 4 or not np.isfinite(points).all():
        raise ValueError("it needs at least four corners, all finite")
    # Joggling lets a flat mesh through.
    return points[np.sort(ConvexHull(points, qhull_options="QJ").vertices)]


def _listed(content: bytes) -> Array:
    """Binary STL, or the text of STL or OBJ. Binary STL may begin as the text does, so its size tells."""
    faces = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
    if faces and len(content) >= _STL_HEADER + faces * _STL_FACE.itemsize:
        return np.frombuffer(content, _STL_FACE, faces, _STL_HEADER)["corners"].reshape(-1, 3).astype(float)
    rows = re.findall(rb"^[ \t]*(?:v|vertex)[ \t]+(\S+)[ \t]+(\S+)[ \t]+(\S+)", content, re.MULTILINE)
    return np.array(rows, float).reshape(-1, 3)


def _collada(content: bytes) -> Array:
    """Like Gazebo and RViz, it heeds the unit and ignores the up axis."""
    root = fromstring(content)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    by_address = {f"#{element.get('id')}": element for element in root.iter()}

    def placed(node: Element, pose: Array) -> Iterator[Array]:
        for child in node:
            pose = pose @ _transform(child)
            if child.tag == "node":
                yield from placed(child, pose)
            elif child.tag == "instance_node":
                yield from placed(by_address[child.attrib["url"]], pose)
            elif child.tag == "instance_geometry":
                for corners in by_address[child.attrib["url"]].findall("mesh/vertices/input[@semantic='POSITION']"):
                    points = _numbers(by_address[corners.attrib["source"]].findall("float_array")[0]).reshape(-1, 3)
                    yield points @ pose[:3, :3].T + pose[:3, 3]

    parts = [part for scene in root.iter("visual_scene") for part in placed(scene, np.eye(4))]
    unit = next((float(unit.get("meter", 1)) for unit in root.findall("asset/unit")), 1.0)
    return unit * np.concatenate([np.zeros((0, 3)), *parts])


def _transform(element: Element) -> Array:
    pose = np.eye(4)
    if element.tag == "matrix":
        pose = _numbers(element).reshape(4, 4)
    elif element.tag == "translate":
        pose[:3, 3] = _numbers(element)
    elif element.tag == "scale":
        pose[:3, :3] *= _numbers(element)
    elif element.tag == "rotate" and (numbers := _numbers(element))[3]:
        pose = axangle2aff(numbers[:3], np.radians(numbers[3]))
    return pose


def _numbers(element: Element) -> Array:
    return np.array((element.text or "").split(), float)
