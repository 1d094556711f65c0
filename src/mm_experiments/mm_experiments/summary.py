"""What summary.json says of a run, gathered block by block."""

import math
from typing import Any

import numpy as np

from mm_description.geometry import Array, yaw_of
from mm_dynamics.simulation import Samples, Stepper

FORMAT = 1


class Summary:
    def __init__(self, name: str, stepper: Stepper, steps: int | None, period: int) -> None:
        """`steps` is None for a run that has no end of its own."""
        self._name, self._stepper, self._steps, self._period = name, stepper, steps, period
        setup = stepper.setup
        self._limits = np.array([body["motor"]["effort_limit"] for body in setup.config["body"][1:]])
        self._last = stepper.sample()
        self._count, self._distance, self._turned = 0, 0.0, 0.0
        self._peaks: dict[str, Array] = {}
        self._sums: dict[str, Array] = {}

    def add(self, samples: Samples) -> None:
        effort, load = np.abs(samples["joint_effort"]), samples["tire_load"]
        peaks = {"effort": effort, "speed": np.abs(samples["joint_velocity"]), "load": load, "unload": -load}
        for name, values in peaks.items():
            self._peaks[name] = np.maximum(self._peaks.get(name, -np.inf), values.max(axis=0))
        sums = {"effort": effort**2, "saturated": effort >= self._limits, "load": load, "lifted": load == 0}
        for name, values in sums.items():
            self._sums[name] = self._sums.get(name, 0.0) + values.sum(axis=0)
        moves = np.diff(samples["position"], axis=0, prepend=self._last["position"][None])
        headings = np.unwrap(yaw_of(np.vstack([self._last["orientation"], samples["orientation"]])))
        self._distance += float(np.linalg.norm(moves, axis=1).sum())
        self._turned += float(headings[-1] - headings[0])
        self._count += len(samples)
        self._last = samples[-1:].copy().reshape(())

    def content(self) -> dict[str, Any]:
        stepper, setup, last = self._stepper, self._stepper.setup, self._last
        failure = stepper.failure
        peak = {name: values.tolist() for name, values in self._peaks.items()}
        mean = {name: (values / self._count).tolist() for name, values in self._sums.items()}
        return {
            "format": FORMAT,
            "experiment": self._name,
            "robot": setup.robot.description.name,
            "mass": setup.robot.tree.mass,
            "engine": {"name": stepper.engine.name, "version": stepper.engine.version},
            "status": "failed" if failure else "done" if self._steps in (None, stepper.plant.steps) else "interrupted",
            "failure": failure and {"time": failure.time, "cause": failure.cause},
            "duration": round(stepper.time, 9),
            "step": setup.step,
            "rate": round(1 / (setup.step * self._period), 9),
            "warnings": setup.warnings,
            "distance": self._distance,
            "turned": self._turned,
            "final": {
                "position": last["position"].tolist(),
                "orientation": last["orientation"].tolist(),
                "odom_pose": last["odom_pose"].tolist(),
                "tip_position": last["tip_position"].tolist() if setup.robot.tip_link else None,
            },
            "motors": {
                setup.joints[i]: {
                    "peak_effort": peak["effort"][i],
                    "rms_effort": mean["effort"][i] ** 0.5,
                    "peak_speed": peak["speed"][i],
                    "saturated_share": mean["saturated"][i],
                }
                for i in setup.robot.motors
            },
            "tires": {
                name: {
                    "least_load": abs(peak["unload"][i]),
                    "mean_load": mean["load"][i],
                    "peak_load": peak["load"][i],
                    "lifted_share": mean["lifted"][i],
                }
                for i, name in enumerate(setup.tires)
            },
        }


def journey(summary: dict[str, Any]) -> str:
    degrees = round(math.degrees(summary["turned"]))
    turn = f" and turned {abs(degrees)} degrees to the {'left' if degrees > 0 else 'right'}" if degrees else ""
    return f"It travelled {summary['distance']:.2f} m{turn}."
