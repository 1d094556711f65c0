"""Reads columns of numbers from a CSV file, as loggers and spreadsheets save it."""

import csv
import math
from pathlib import Path

import numpy as np

from mm_description.errors import InputError
from mm_description.geometry import Array
from mm_description.text import read_text

_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(("", "na", "n/a", "#n/a", "null", "none"), math.nan)


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []
        text = read_text(path)
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;\x1a")]
        lines = [one for one in lines if not one[1].lstrip('"').startswith(("#", "sep=")) or one[1].startswith("#N/A")]
        if len(lines) < 3:
            raise InputError(f"{path}: needs a line of column names and at least two lines of samples.")
        self._delimiter = max(",;\t|", key=lines[0][1].count)
        rows = [self._cells(*one) for one in lines]
        self.names = [name.strip() for name in rows[0]]
        while self.names and not self.names[-1]:
            self.names.pop()
        if len(rows[-1]) < len(self.names) and len(rows) > 3:
            self.warnings.append(f"{path}:{lines[-1][0]}: the last line is cut short, and is left out.")
            rows.pop()
        self._rows, self.lines = rows[1:], [number for number, _ in lines[1 : len(rows)]]
        for number, row in zip(self.lines, self._rows, strict=True):
            if len(row) < len(self.names) or any(cell.strip() for cell in row[len(self.names) :]):
                problem = f"has {len(row)} values, but there are {len(self.names)} column names."
                raise InputError(f"{path}:{number}: {problem} Mend or remove the line.")

    def column(self, name: str) -> Array:
        """NaN where a cell is empty."""
        if self.names.count(name) > 1:
            raise InputError(f'{self.path}: has two columns named "{name}". Rename one.')
        index = self.names.index(name)
        return np.array([self._number(row, name, cells[index]) for row, cells in enumerate(self._rows)])

    def error(self, row: int, name: str, problem: str) -> InputError:
        return InputError(f'{self.path}:{self.lines[row]}: column "{name}": {problem}')

    def _cells(self, number: int, line: str) -> list[str]:
        if self._delimiter not in line and not line.startswith('"'):
            return line.split()
        try:
            return next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{self.path}:{number}: is not CSV: {error}. Mend or remove the line.") from None

    def _number(self, row: int, name: str, cell: str) -> float:
        cell = cell.strip()
        try:
            # Between commas, a quoted "1,234" could as well be a thousand.
            value = float(cell if self._delimiter == "," else cell.replace(",", "."))
        except ValueError:
            value = _WORDS.get(cell.lower(), math.inf)
        if math.isinf(value):
            raise self.error(row, name, f'is "{cell:.40}", but must be a finite number. Mend or remove the line.')
        return value
