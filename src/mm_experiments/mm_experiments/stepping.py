"""Loads an experiment for stepping from Python."""

from mm_dynamics.simulation import Simulation
from mm_experiments.engines import open_engine
from mm_experiments.experiment import Overrides, Source, build_experiment, read_document


def load(experiment: Source, *, engine: str | None = None, overrides: Overrides | None = None) -> Simulation:
    """An experiment or a robot, by file or built-in name, at time zero."""
    document, first = read_document(experiment), dict(overrides or {})
    return Simulation(lambda later: build_experiment(document, {**first, **later}).resolve(), open_engine(engine))
