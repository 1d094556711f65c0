"""Writes recording.csv: a SIMULATED stand-in for a physical rover's log.

Its rover is heavier and has less grip than the one in the robot file, and its sensors are noisy, so that validation has
an error to show. It says nothing about any physical robot.
"""

from pathlib import Path

import numpy as np

import mm_experiments as mm
from mm_description.geometry import yaw_of

HERE = Path(__file__).parent
DURATION, RATE, HOLD = 30, 20, 3
HEADER = "# SIMULATED by record.py. No physical robot was recorded.\ntime,left,right,gyro_z,x,y,yaw"

random = np.random.default_rng(1)
commands = [{"t": t, "v": random.uniform(-0.5, 1), "w": random.uniform(-1.5, 1.5)} for t in range(1, DURATION, HOLD)]
unlike = {"robot.xacro_args.payload": 2.2, "robot.tire.friction": 0.6, "robot.tire.cornering_stiffness": 2300}
run = mm.run(
    HERE.parent / "rover/rover.robot.yaml",
    engine="mujoco",
    overrides={"duration": DURATION, "rate": RATE, "cmd_vel": commands, **unlike},
)
wheels = run["joint_velocity"][:, [run.joints.index(f"rear_{side}_joint") for side in ("left", "right")]]
exact = np.column_stack([wheels, run["angular_velocity"][:, 2], run["position"][:, :2], yaw_of(run["orientation"])])
noisy = exact + random.normal(0, [0.02, 0.02, 0.01, 0.003, 0.003, 0.002], exact.shape)
np.savetxt(HERE / "recording.csv", np.column_stack([run["time"], noisy]), "%.3f", ",", header=HEADER, comments="")
