"""Runs tools that fill a folder of the cache: one launcher at a time, logged, and safe to interrupt."""

from __future__ import annotations

import fcntl
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator, Sequence

from launcher import SetupError
from launcher.progress import Progress, last_lines, say


class Job:
    """The right to change `folder`."""

    def __init__(self, folder: Path, lock: int) -> None:
        self.folder = folder
        self.log = folder.with_name(folder.name + ".log")
        self._lock = lock
        self._logged = False

    def run(
        self,
        title: str,
        command: Sequence[str | Path],
        environment: dict[str, str] | None = None,
        cwd: Path | None = None,
    ) -> None:
        """Runs one tool to its end. `title` reads like "installing Gazebo"."""
        say(title)
        with self.log.open("ab" if self._logged else "wb", buffering=0) as log:
            self._logged = True
            log.write(f"$ {shlex.join(map(str, command))}\n".encode(errors="replace"))
            start = log.tell()
            # The tool inherits the lock: if the launcher is killed, the next one waits for what it left running.
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                cwd=cwd or self.folder.parent,
                pass_fds=[self._lock],
            )
        if _watch(process, Progress(self.log, start)) != 0:
            lines = last_lines(self.log, start)
            causes = [line for line in lines if re.search(r"\berror\b", line, re.IGNORECASE)][:3] or lines[-3:]
            excerpt = "".join(f"    {line[:300]}\n" for line in causes)
            raise SetupError(f"{title} failed:\n{excerpt}The full log is {self.log}")


def _watch(process: subprocess.Popen[bytes], progress: Progress) -> int:
    try:
        while True:
            try:
                return process.wait(timeout=0.2)
            except subprocess.TimeoutExpired:
                progress.update()
    finally:
        process.terminate()
        progress.close()


@contextmanager
def locked(folder: Path) -> Iterator[Job]:
    """Waits for any other launcher that works on `folder`. The kernel frees the lock of one that dies."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(folder.name + ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another mm, which is setting up {folder}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield Job(folder, lock.fileno())
        # A compiler cache's server may have inherited the lock, and would hold it for as long as it lives.
        fcntl.flock(lock, fcntl.LOCK_UN)


def provide(folder: Path, fill: Callable[[Job], None]) -> Path:
    """Creates `folder` with `fill`, once. What an unfinished attempt left is thrown away."""
    # Environments cannot be renamed into place, as they hold their own path. So a marker is written last.
    marker = folder / ".complete"
    if not marker.exists():
        with locked(folder) as job:
            if not marker.exists():
                remove(folder)
                fill(job)
                marker.touch()
    return folder


def remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def succeeds(command: Sequence[str | Path]) -> bool:
    """Asks a quick question of a tool."""
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
