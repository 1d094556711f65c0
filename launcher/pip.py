"""Finds a pip for a Python that may have come without one."""

from __future__ import annotations

import shutil
from pathlib import Path

from launcher import SetupError
from launcher.jobs import Job, succeeds

_ADVICE = "Install your system's python3-pip package, or put micromamba on PATH and set MM_GAZEBO=conda."


def command(job: Job, python: Path) -> list[str]:
    """The command that runs pip in `python`. May download into the job's folder."""
    # -I, so that nothing on the caller's PYTHONPATH passes for installed.
    isolated = [str(python), "-I"]
    if succeeds([*isolated, "-m", "pip", "--version"]):
        return [*isolated, "-m", "pip"]
    # A wheel of pip runs as it is.
    wheel = next(python.resolve().parents[1].glob("lib/python3*/ensurepip/_bundled/pip-*.whl"), None)
    return [*isolated, str((wheel or _debian_wheel(job, python)) / "pip")]


def _debian_wheel(job: Job, python: Path) -> Path:
    """Debian and Ubuntu leave pip out of python3. Downloading and unpacking their package needs no root."""
    if not shutil.which("apt-get"):
        raise SetupError(f"{python} has no pip. {_ADVICE}")
    folder = job.folder / "pip"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        job.run("downloading pip", ["apt-get", "download", "python3-pip-whl"], cwd=folder)
    except SetupError as error:
        raise SetupError(f"{python} has no pip, and {error}\n{_ADVICE}") from None
    job.run("unpacking pip", ["dpkg-deb", "--extract", next(folder.glob("*.deb")), folder])
    return next(folder.rglob("pip-*.whl"))
