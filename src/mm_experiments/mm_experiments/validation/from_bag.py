"""A recording from a bag on our topics."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from mm_control.commands import Mode
from mm_description.geometry import yaw_of
from mm_description.robot import Robot
from mm_dynamics.scenario import JointCommand, Trajectory, Waypoint
from mm_experiments.bag.messages import BILLION
from mm_experiments.experiment import Experiment
from mm_experiments.validation.recording import Drive, Recording, Series, base_commands
from mm_experiments.validation.streams import Streams, nanoseconds


def read_bag(path: Path, experiment: Experiment) -> Recording:
    spec, robot = experiment.spec.recording, experiment.robot
    streams = Streams(path, spec.namespace)
    joints = _Joints(robot, streams.bag.warnings)
    cmd_vel = streams.series("cmd_vel")
    drive = Drive(
        cmd_vel=base_commands(*cmd_vel) if cmd_vel else [],
        joint_commands=joints.commands(streams.messages("joint_commands")),
        trajectories=[one for pair in streams.messages("joint_trajectory") if (one := joints.trajectory(*pair))],
    )
    is_commanded = cmd_vel is not None or any(wheel.name in joints.commanded for wheel in robot.driven_wheels)
    prefers_speeds = not is_commanded or bool(spec.inputs and spec.inputs.left)
    if spec.driven_by == "wheel_speeds" or (spec.driven_by is None and prefers_speeds):
        drive.wheel_speeds = _wheel_speeds(streams, robot)
        if not drive.wheel_speeds and (spec.driven_by or not is_commanded):
            names = ", ".join(wheel.name for wheel in robot.driven_wheels)
            raise streams.lacks(f"has nothing to drive the robot by: no /joint_states of {names}")
    elif not is_commanded:
        raise streams.lacks("has no /cmd_vel to drive the robot by")

    recording = Recording(path, streams.duration, drive, {}, simulated=streams.bag.simulated)
    recording.warnings = streams.bag.warnings
    _add_base(recording, streams, robot)
    _add_joints(recording, streams, robot)
    if not recording.outputs and recording.poses is None:
        raise streams.lacks("has nothing to compare: no /imu, /ground_truth or /joint_states of this robot")
    return recording


def _wheel_speeds(streams: Streams, robot: Robot) -> dict[str, Series]:
    """A wheel with no encoder turns as the first on its side that has one."""
    forward = {}
    for wheel in robot.driven_wheels:
        speeds, angles = (streams.series(f"joint_{field}/{wheel.name}") for field in ("velocity", "position"))
        if speeds is None and angles and len(angles.times) > 1:
            speeds = Series(angles.times, np.gradient(np.unwrap(angles.values), angles.times))
        if speeds and len(speeds.times) > 1:
            forward[wheel.name] = wheel.side, Series(speeds.times, wheel.direction * speeds.values)
    by_side = dict(reversed(forward.values()))
    return {
        wheel.name: Series(times, wheel.direction * values)
        for wheel in robot.driven_wheels
        if len(by_side) == 2 and wheel.joint in robot.motors
        for times, values in [forward[wheel.name][1] if wheel.name in forward else by_side[wheel.side]]
    }


def _add_base(recording: Recording, streams: Streams, robot: Robot) -> None:
    gyro, truth, mount = streams.series("imu"), streams.series("ground_truth"), robot.tree.frames[robot.imu_link]
    if gyro and mount.body == 0:
        recording.outputs["yaw_rate"] = Series(gyro.times, gyro.values @ mount.pose[2, :3])
    if truth:
        times, rows = truth
        recording.poses = Series(times, np.column_stack([rows[:, :2], yaw_of(rows[:, 2:6])]))
        # Motion capture often fills in only the pose.
        if rows[:, 6:].any():
            for name, column in (("yaw_rate", 8), ("forward_speed", 6), ("side_speed", 7)):
                recording.outputs.setdefault(name, Series(times, rows[:, column]))


def _add_joints(recording: Recording, streams: Streams, robot: Robot) -> None:
    wheels = {wheel.joint for wheel in robot.wheels if wheel.rolls}
    for index in robot.motors:
        name = robot.tree.joints[index].name
        motion = [] if name in recording.drive.wheel_speeds else ["velocity" if index in wheels else "position"]
        for field in (*motion, "effort"):
            series = streams.series(f"joint_{field}/{name}")
            # Drivers that measure no effort send zeros.
            if series and (field != "effort" or series.values.any()):
                recording.outputs[f"joint_{field}/{name}"] = series


class _Joints:
    """Makes a bag's commands fit the robot: only to its motors, and within their travel."""

    def __init__(self, robot: Robot, warnings: list[str]) -> None:
        self._robot, self._warnings = robot, warnings
        self.commanded: set[str] = set()

    def commands(self, messages: list[tuple[float, Any]]) -> list[JointCommand]:
        commands: list[JointCommand] = []
        for time, message in messages:
            targets: dict[str, Any] = {mode.name: {} for mode in Mode}
            for index, name in enumerate(message.name):
                # Of a joint's position, velocity and effort, the first that is given is the target.
                given = [(mode.name, getattr(message, mode.name)[index : index + 1]) for mode in reversed(Mode)]
                usable = [(mode, float(value[0])) for mode, value in given if len(value) and math.isfinite(value[0])]
                if usable and self._takes(name):
                    mode, value = usable[0]
                    targets[mode][name] = self._within(name, value) if mode == "position" else value
            commands.append(JointCommand(t=time, **targets))
        return commands

    def trajectory(self, start: float, message: Any) -> Trajectory | None:
        kept = {name: index for index, name in enumerate(message.joint_names) if self._takes(name)}
        try:
            points = [
                Waypoint(
                    t=start + nanoseconds(point.time_from_start) / BILLION,
                    positions=[self._within(name, float(point.positions[index])) for name, index in kept.items()],
                    velocities=point.velocities[[*kept.values()]].tolist() if len(point.velocities) else None,
                )
                for point in message.points
            ]
            return Trajectory(joints=[*kept], start=start, points=points)
        except (ValidationError, IndexError):
            self._warn("A trajectory without joints, positions or rising times is left out.")
            return None

    def _takes(self, name: str) -> bool:
        index = self._robot.tree.joint_index.get(name)
        if index in self._robot.motors:
            self.commanded.add(name)
        elif index not in self._robot.followers:
            self._warn(f'Commands to "{name}" are left out, as the robot has no such motor.')
        return index in self._robot.motors

    def _within(self, name: str, position: float) -> float:
        joint = self._robot.tree.joints[self._robot.tree.joint_index[name]]
        return min(max(position, joint.lower), joint.upper)

    def _warn(self, warning: str) -> None:
        if warning not in self._warnings:
            self._warnings.append(warning)
