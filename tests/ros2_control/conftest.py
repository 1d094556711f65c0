import pytest
from rovers import Rover, joint, limit, link

from mm_dynamics.ros2_control.ownership import hand_over
from mm_experiments.experiment import load_experiment

# A 2 kg point mass, 0.3 m out on a level boom.
BOOM = link("boom", 2.0, (0.01, 0.01, 0.01), (0.3, 0, 0)) + joint(
    "lift", "revolute", "hull", "boom", (0, 0, 0.2), axis=(0, -1, 0), extra=limit(-1, 1, effort=50, velocity=2)
)


class Bench:
    """A rover with a boom, and its files."""

    def __init__(self, folder):
        self.folder, self.rover = folder, Rover(parts=BOOM)

    def write(self, controllers=None, urdf="", **settings):
        if controllers is not None:
            (self.folder / "controllers.yaml").write_text(controllers)
            settings["controllers"] = "controllers.yaml"
        return self.rover.but(parts=self.rover.parts + urdf, settings=settings).write(self.folder)

    def setup(self, *arguments, **settings):
        return load_experiment(self.write(*arguments, **settings)).resolve()

    def hand_over(self, *arguments, overrides=None, **settings):
        experiment = load_experiment(self.write(*arguments, **settings), overrides)
        return hand_over(experiment.document, experiment.spec, experiment.resolve())


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
