"""Time, peak memory and file sizes of `mm run` against a run's length. MR-1 drives in a circle."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mm_experiments.bench.measures import circling

DURATIONS = {"gazebo": (60, 600), "mujoco": (60, 600, 6000)}
MOST_GROWTH = 1.1  # of peak memory, and of the time that a simulated second takes


def measure(engine: str, duration: float) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        child = subprocess.Popen(
            circling("mr1", engine, duration, out), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        assert child.stderr is not None
        said = child.stderr.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
        took, peak = time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6
        if status:
            sys.exit(said)
        bag, report = (Path(out, name).stat().st_size / 1e6 for name in ("bag/bag.mcap", "report.html"))
    print(f"| {engine} | {duration:g} | {took:.1f} | {peak:.0f} | {bag:.0f} | {report:.1f} |", flush=True)
    return took / duration, peak


def main() -> bool:
    print("| engine | simulated [s] | time [s] | peak memory [MB] | bag [MB] | report [MB] |")
    print("| --- " * 6 + "|")
    flat = True
    for engine, durations in DURATIONS.items():
        first, *later = [measure(engine, duration) for duration in durations]
        flat &= all(value <= MOST_GROWTH * base for row in later for value, base in zip(row, first, strict=True))
    print(f"\nMemory, and the time for a simulated second, {'stay' if flat else 'do NOT stay'} within 10 % of 60 s's.")
    return flat


if __name__ == "__main__":
    sys.exit(not main())
