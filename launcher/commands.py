"""Turns the launcher's arguments into the process that replaces it."""

from __future__ import annotations

import os
import sys

from launcher.places import ROOT

_MOST_TEST_WORKERS = 8


def execute(arguments: list[str], environment: dict[str, str], workspace: str) -> int:
    """Replaces this process, so that signals and the exit status need no forwarding. Returns only on failure."""
    # -P keeps the current folder off sys.path.
    module = [os.path.join(environment["VIRTUAL_ENV"], "bin", "python"), "-P", "-m"]
    if arguments[:1] == ["test"]:
        command = [*module, "pytest", *_pytest_arguments(arguments[1:], workspace)]
        os.chdir(ROOT)
    elif arguments[:1] == ["shell"]:
        command = arguments[1:] or [environment.get("SHELL") or "/bin/sh"]
        _restore_signals()
    else:
        command = [*module, "mm_experiments", *arguments]
    try:
        os.execvpe(command[0], command, environment)
    except (OSError, ValueError) as error:
        print(f'mm: cannot run "{command[0]}": {getattr(error, "strerror", error)}', file=sys.stderr)
        return 127


def _pytest_arguments(arguments: list[str], workspace: str) -> list[str]:
    workers = min(len(os.sched_getaffinity(0)), _MOST_TEST_WORKERS)
    defaults = ["-n", str(workers), "--dist", "worksteal", "-o", f"cache_dir={workspace}/pytest"]
    return [*defaults, *map(_anchored, arguments)]


def _anchored(argument: str) -> str:
    """pytest runs at the root of the checkout, so a test file named from the current folder needs its full path."""
    file = argument.partition("::")[0]
    return os.path.join(os.getcwd(), argument) if file.endswith(".py") and os.path.isfile(file) else argument


def _restore_signals() -> None:
    """Python ignores these two, and a program that replaces it would inherit that."""
    import signal

    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
