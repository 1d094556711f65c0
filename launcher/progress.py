"""Tells the user, on stderr, what the set-up is doing."""

from __future__ import annotations

import os
import re
import sys
import time
from pathlib import Path

_SECONDS_BETWEEN_LINES = 15.0
_CLEAR_LINE = "\r\033[K"


def say(message: str) -> None:
    print(f"mm: {message}", file=sys.stderr, flush=True)


def last_lines(log: Path, start: int) -> list[str]:
    """The end of what a tool has logged since byte `start`, without colours or blank lines."""
    with log.open("rb") as file:
        file.seek(max(start, log.stat().st_size - 65536))
        text = re.sub(r"\033\[[0-9;?]*[A-Za-z]", "", file.read().decode(errors="replace"))
    return [line.strip() for line in text.splitlines() if line.strip()]


class Progress:
    """A running tool's time and latest output: one changing line on a terminal, else a line now and then."""

    def __init__(self, log: Path, start: int) -> None:
        self._log, self._start = log, start
        self._began = self._printed = time.monotonic()
        self._live = sys.stderr.isatty()

    def update(self) -> None:
        now = time.monotonic()
        if not self._live and now - self._printed < _SECONDS_BETWEEN_LINES:
            return
        self._printed = now
        line = f"    {now - self._began:3.0f} s  " + "".join(last_lines(self._log, self._start)[-1:])
        if self._live:
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(_CLEAR_LINE + line[: width - 1], end="", file=sys.stderr, flush=True)
        else:
            print(line[:120], file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._live:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
