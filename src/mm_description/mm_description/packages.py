"""Finds ROS packages and meshes, with or without ROS."""

import os
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree


class Packages:
    """Looks in the robot file's `packages`, then around the description, then where ROS would."""

    def __init__(self, description: Path, given: dict[str, Path]) -> None:
        self._folder = description.resolve().parent
        self.found = {name: folder.resolve() for name, folder in given.items()}

    def find(self, name: str) -> Path:
        if name == "mm_description":
            return Path(__file__).parent
        if name not in self.found:
            self.found[name] = self._search(name)
        return self.found[name]

    def _search(self, name: str) -> Path:
        for folder in (self._folder, *self._folder.parents):
            if folder.name == name or _package_name(folder) == name:
                return folder
            if os.path.isfile(folder / name / "package.xml"):
                return folder / name
        for variable, between in (("AMENT_PREFIX_PATH", "share"), ("ROS_PACKAGE_PATH", "")):
            for prefix in filter(None, os.environ.get(variable, "").split(os.pathsep)):
                if os.path.isdir(Path(prefix, between, name)):
                    return Path(prefix, between, name)
        raise FileNotFoundError(
            f'the package "{name}" was not found. Source its workspace, or give its folder under `packages` in '
            "the robot file"
        )

    def file(self, address: str) -> Path:
        scheme, _, rest = address.partition("://")
        if rest and scheme in ("package", "model"):
            package, _, inside = rest.partition("/")
            path = self.find(package) / inside.lstrip("/")
        else:
            path = self._folder / (unquote(rest) if scheme == "file" else address)
        if not os.path.isfile(path):
            raise FileNotFoundError(f"{path} does not exist. Correct its name, or put it there")
        return path


def _package_name(folder: Path) -> str | None:
    try:
        return ElementTree.parse(folder / "package.xml").findtext("name")
    except (OSError, ElementTree.ParseError):
        return None
