"""Reads what to install. Python 3.8 parses neither YAML nor TOML, so this reads only the lists it needs."""

from __future__ import annotations

import ast
import re
from pathlib import Path

from launcher import SetupError
from launcher.places import ROOT


def conda_packages() -> list[str]:
    text = Path(ROOT, "environment.yml").read_text(encoding="utf-8")
    return sorted(re.findall(r"^ *- +(\S+)", text.partition("\ndependencies:")[2], re.MULTILINE))


def python_packages(keys: tuple[str, ...] = ("requires", "dependencies", "dev")) -> list[str]:
    """By default, all that building, running and checking need."""
    path = Path(ROOT, "pyproject.toml")
    text = path.read_text(encoding="utf-8")
    packages: set[str] = set()
    for key in keys:
        array = re.search(rf"^{key} = (\[$.*?^\])", text, re.MULTILINE | re.DOTALL)
        try:
            packages.update(ast.literal_eval(array[1] if array else ""))
        except (SyntaxError, ValueError):
            raise SetupError(f"{path}: `{key}` must be an array of strings, one a line.") from None
    return sorted(packages)
