"""`mm sim` as another process sees it."""

import os
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mm_experiments.bag.messages import BILLION, nanoseconds, serialize
from mm_experiments.bag.topics import COMMAND_KINDS, STATE_KINDS
from mm_experiments.bench.measures import MM
from mm_experiments.experiment import load_experiment
from mm_experiments.live.recorder import Recorder
from mm_experiments.live.session import Inbox, Session, open_session

_PROBED = "gripper_joint"


class Usage(NamedTuple):
    wall: float
    simulated: float
    processor: float
    memory: float  # MB


class Live(NamedTuple):
    first: Usage
    early: Usage  # after a quarter of the time, when every queue is full
    last: Usage
    latency_99: float


def measure_live(duration: float) -> Live:
    """MR-1 circles in Gazebo, and every topic has a subscriber that never reads.

    Latency runs from publishing an effort, at a random moment, to receiving the joint_states that shows it.
    """
    # A namespace of its own keeps the commands from any other robot.
    ros = ["--ros-args", "-r", f"__ns:=/mm_bench_{os.getpid()}", "-r", "/clock:=clock"]
    with open_session("mm_bench", ros, network=False) as session, _simulator(ros) as simulator:
        _unread = Recorder(session, load_experiment("mr1").robot, {}, simulated=True)
        probe = _Probe(session, simulator)
        for _ in range(20):
            probe.latency()
        usages, latencies = [probe.usage()], []
        for share in (0.25, 1):
            while time.monotonic() - usages[0].wall < share * duration:
                latencies.append(probe.latency())
            usages.append(probe.usage())
    return Live(usages[0], usages[1], usages[2], float(np.percentile(latencies, 99)))


@contextmanager
def _simulator(ros: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    command = [*MM, "sim", "mr1", "--engine", "gazebo", "--set", "cmd_vel=[{t: 0, v: 0.5, w: 0.3}]", *ros]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


class _Probe:
    def __init__(self, session: Session, simulator: subprocess.Popen[bytes]) -> None:
        self._simulator, self._kind = simulator, COMMAND_KINDS["joint_commands"][0]
        self._commands = session.publisher("joint_commands", self._kind)
        self._states = Inbox(session, "joint_states", STATE_KINDS["joint_states"])
        self._simulated = 0.0

    def latency(self) -> float:
        while self._simulator.poll() is None:
            time.sleep(random.uniform(0.02, 0.04))
            effort = random.uniform(-1e-3, 1e-3)
            message = serialize(self._kind, {"name": [_PROBED], "effort": [effort]})
            sent = time.time_ns()
            self._commands.publish(message)
            # Only one that is sent before the simulator listens is never answered.
            while time.time_ns() - sent < 2 * BILLION:
                time.sleep(0.005)
                for states, info in self._states.take():
                    self._simulated = nanoseconds(states.header.stamp) / BILLION
                    if effort in states.effort:
                        return (info["received_timestamp"] - sent) / BILLION
        raise ChildProcessError("`mm sim mr1` ended by itself. Run it to see why")

    def usage(self) -> Usage:
        fields = Path(f"/proc/{self._simulator.pid}/stat").read_text().rpartition(")")[2].split()
        processor = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return Usage(time.monotonic(), self._simulated, processor, int(fields[21]) * os.sysconf("SC_PAGESIZE") / 1e6)
