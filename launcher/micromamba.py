"""Installs micromamba into FOLDER/prefix. Runs as `python -m launcher.micromamba FOLDER`, with py-rattler at hand."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(folder: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        ["micromamba"],
        gateway=rattler.Gateway(cache_dir=folder / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder / "prefix", cache_dir=folder / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1])))
    # rattler's threads may still call into Python while it shuts down, which would crash it.
    os._exit(0)
