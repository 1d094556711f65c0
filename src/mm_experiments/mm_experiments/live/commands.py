"""What the live commands do around their nodes."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mm_description.errors import InputError
from mm_dynamics.engine import SimulationError
from mm_experiments.experiment import Overrides, load_experiment
from mm_experiments.folder import Folder, unused_folder
from mm_experiments.live.members import load_members
from mm_experiments.live.player import Player
from mm_experiments.live.session import Session, open_session
from mm_experiments.live.simulator import Parameters, Simulator
from mm_experiments.live.twin import Twin
from mm_experiments.sampling import interruption_deferred


@dataclass(frozen=True)
class Ros:
    arguments: list[str]
    network: bool


@contextmanager
def _until_stopped(name: str, ros: Ros) -> Iterator[tuple[Session, threading.Event]]:
    """For a node that has no end of its own, Ctrl-C and SIGTERM are success."""
    stop = threading.Event()
    try:
        with suppress(KeyboardInterrupt, SystemExit), open_session(name, ros.arguments, ros.network) as session:
            yield session, stop
    except SimulationError as error:
        print(f"mm: {error}. Check the commands, loads and gains, or try a shorter `step`.", file=sys.stderr)
        sys.exit(3)


def simulate(
    sources: list[str],
    overrides: Overrides,
    ros: Ros,
    *,
    engine: str | None,
    speed: float,
    paused: bool,
    gui: bool,
    out: Path | None,
    overwrite: bool,
    ros2_control: bool,
) -> None:
    members = load_members(sources, overrides)
    with _until_stopped("mm_sim", ros) as (session, stop):
        defaults = Parameters.model_construct(speed=speed, paused=paused, ros2_control=ros2_control)
        simulator = Simulator(session, members, engine, defaults, gui)
        with interruption_deferred(stop):
            simulator.run(out, overwrite, stop)


def shadow(source: str, overrides: Overrides, ros: Ros, engine: str | None) -> None:
    experiment = load_experiment(source, overrides)
    with _until_stopped("mm_twin", ros) as (session, stop):
        twin = Twin(session, experiment, engine)
        with interruption_deferred(stop):
            twin.run(stop)


def play(source: str, overrides: Overrides, ros: Ros, *, armed: bool, out: Path | None, overwrite: bool) -> bool:
    """Whether it played to the end."""
    if ros.network and not armed:
        raise InputError("--network: a physical robot could hear the commands. Add --arm if it is meant to.")
    experiment = load_experiment(source, overrides)
    folder, stop = Folder(out or unused_folder(experiment.name), overwrite), threading.Event()
    with open_session("mm_play", ros.arguments, ros.network) as session:
        player = Player(session, experiment, armed)
        # Ctrl-Z and Ctrl-\ would leave the robot under its last command.
        for number in (signal.SIGTSTP, signal.SIGQUIT):
            signal.signal(number, lambda *_: stop.set())
        with interruption_deferred(stop):
            return player.run(folder, stop)
