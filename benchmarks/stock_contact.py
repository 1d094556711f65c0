"""MR-1 in Gazebo on our tires, against the same robot and servo loops on Gazebo's own rigid wheel contact."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from mm_dynamics.resolve import Setup
from mm_dynamics.simulation import Stepper
from mm_experiments.bench.measures import timed
from mm_experiments.engines import open_engine
from mm_experiments.experiment import load_experiment

TARGET, TURNS, STEPS = 2.0, 30, 500


def on_stock_contact(setup: Setup) -> Setup:
    """The wheels' cylinders collide and the plant has no tires. It starts raised by the tires' deflection."""
    robot = replace(setup.robot, wheels=[replace(wheel, shapes=[]) for wheel in setup.robot.wheels])
    deflection = Stepper(setup, open_engine("gazebo")).sample()["tire_deflection"].max()
    initial = setup.config["initial"] | {"position": setup.config["initial"]["position"] + (0, 0, deflection)}
    return replace(setup, robot=robot, config=setup.config | {"wheel": [], "initial": initial})


def main() -> bool:
    ours = load_experiment("demo").resolve()
    setups = {"our tires": ours, "stock contact": on_stock_contact(ours)}
    steppers = {name: Stepper(setup, open_engine("gazebo")) for name, setup in setups.items()}
    times = np.array([[timed(partial(one.advance, STEPS)) for one in steppers.values()] for _ in range(TURNS + 1)])
    per_step = times[1:].mean(axis=0) / STEPS
    for (name, stepper), time in zip(steppers.items(), per_step, strict=True):
        if stepper.failure:
            raise stepper.failure
        x, y, _ = stepper.sample()["position"]
        print(f"{name:14} {time * 1e6:6.1f} µs a step, and at ({x:.2f}, {y:.2f}) m after {stepper.time:g} s")
    ratio = per_step[1] / per_step[0]
    print(f"Our tires are {ratio:.2f} times as fast. The target is {TARGET:g}.")
    return bool(ratio >= TARGET)


if __name__ == "__main__":
    sys.exit(not main())
