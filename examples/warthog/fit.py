"""Fits the Warthog's unknown values to the first two thirds of its recordings, and prints them.

    ./mm shell python examples/warthog/fit.py [FOLDER_OF_RECORDINGS]

Least squares on the yaw rate, on both grounds at once: it is one robot, so they share its mass properties. Each value
is also pulled towards a plausible guess, so that what the recordings cannot tell stays plausible.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import mm_experiments as mm

Array = NDArray[np.float64]
HERE = Path(__file__).parent


class Unknown(NamedTuple):
    guess: float
    spread: float  # of its logarithm or, if the guess is zero, of itself

    def at(self, deviations: float) -> float:
        return float(self.guess * np.exp(self.spread * deviations) if self.guess else self.spread * deviations)


GROUNDS = ("asphalt", "ice")
UNKNOWNS = {
    "center_x": Unknown(0.0, 0.05),
    "center_z": Unknown(0.2, 0.3),
    "inertia_scale": Unknown(1.0, 0.3),
    "asphalt.friction": Unknown(0.8, 0.3),
    "asphalt.slip_stiffness": Unknown(15_000, 0.7),
    "asphalt.cornering_stiffness": Unknown(10_000, 0.7),
    "ice.friction": Unknown(0.15, 0.7),
    "ice.slip_stiffness": Unknown(5000, 1.0),
    "ice.cornering_stiffness": Unknown(4000, 1.0),
}
BOX_INERTIA = np.array([28.8, 73.9, 88.8])  # of the uniform chassis in warthog.urdf.xacro
# Errors within one 6 s step of the wheels are much alike, so its 80 scored samples count as this many.
INDEPENDENT_SHARE = 4 / 80
NUDGE = 0.03  # for derivatives, in standard deviations


def values_at(point: Array) -> dict[str, float]:
    return {name: unknown.at(deviations) for (name, unknown), deviations in zip(UNKNOWNS.items(), point, strict=True)}


def errors(ground: str, point: Array, settings: dict[str, Any]) -> Array:
    """In units of the RMS error of fitted kinematics, so that the two grounds weigh alike."""
    values = values_at(point)
    overrides = {
        "robot.links.base_link.center_of_mass": [values["center_x"], 0, values["center_z"]],
        "robot.links.base_link.inertia": values["inertia_scale"] * BOX_INERTIA,
        **{f"robot.tire.{name.partition('.')[2]}": value for name, value in values.items() if name.startswith(ground)},
    }
    found = mm.validate(HERE / f"{ground}.yaml", engine="mujoco", overrides=settings | overrides)
    scale = found.scores["yaw_rate"]["fitted_kinematics"]["rms"]
    return (found.simulated["yaw_rate"] - found.measured["yaw_rate"]) * np.sqrt(INDEPENDENT_SHARE) / scale


def first_two_thirds(recording: Path) -> dict[str, Any]:
    times = np.genfromtxt(recording, delimiter=",", names=True)["time"]
    duration = times[len(times) * 2 // 3 - 1] - times[0]
    return {"recording.path": recording, "duration": duration, "recording.fit_share": 0, "tolerances": {}}


def main() -> None:
    parser = argparse.ArgumentParser(description="Fits the Warthog's unknown values.")
    parser.add_argument("folder", nargs="?", type=Path, default=HERE / "../../../shared/data/warthog")
    folder = parser.parse_args().folder.resolve()
    settings = {ground: first_two_thirds(folder / f"{ground}.csv") for ground in GROUNDS}

    def residuals(points: Array) -> Array:
        calls = (joblib.delayed(errors)(ground, point, settings[ground]) for point in points for ground in GROUNDS)
        parts = iter(joblib.Parallel(n_jobs=-1)(calls))
        return np.array([np.concatenate([*(next(parts) for _ in GROUNDS), point]) for point in points])

    def jacobian(point: Array) -> Array:
        rows = residuals(np.vstack([point, point + NUDGE * np.eye(len(point))]))
        return (rows[1:] - rows[0]).T / NUDGE

    fit = least_squares(
        lambda point: residuals(point[None])[0], np.zeros(len(UNKNOWNS)), jacobian, ftol=1e-3, verbose=2
    )
    left = np.sqrt(np.diag(np.linalg.inv(fit.jac.T @ fit.jac)))
    for (name, value), share in zip(values_at(fit.x).items(), left, strict=True):
        print(f"{name:30} {value:10.4g}   {share:4.0%} of the guess's uncertainty is left")
    print("inertia", (values_at(fit.x)["inertia_scale"] * BOX_INERTIA).round(1).tolist())


if __name__ == "__main__":
    main()
