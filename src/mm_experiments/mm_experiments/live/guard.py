"""The limits within which a physical robot is driven. They do not replace its own emergency stop."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from mm_control.commands import waypoint_velocities
from mm_control.kinematics import side_drive
from mm_description.yaml_text import Key
from mm_dynamics.scenario import Trajectory
from mm_experiments.bag.messages import nanoseconds
from mm_experiments.experiment import Experiment

_OVERSHOOT, _NOISE = 1.25, 0.02  # a measured speed may be this many times its limit, and this much more
_EXAMPLE = "{max_speed: 0.5, max_yaw_rate: 0.5, max_joint_speed: 0.2}"


class StopError(RuntimeError):
    """The robot must stop now."""


class Guard:
    """Making one refuses an experiment that asks for more than its limits."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, spec, robot = experiment, experiment.spec, experiment.robot
        if spec.hardware is None:
            raise experiment.document.error(("hardware",), f"is missing. --arm needs limits, such as {_EXAMPLE}.")
        self._limits = spec.hardware
        self._wheels = {wheel.name: wheel for wheel in robot.driven_wheels}
        self._others = {robot.tree.joints[index].name for index in robot.motors} - self._wheels.keys()
        self._heartbeat = self._feedback = -math.inf
        self._stamp = 0
        self._speeds: dict[str, float] = {}
        self._check_commands()

    def _check_commands(self) -> None:
        spec, error = self._experiment.spec, self._experiment.document.error
        for number, base in enumerate(spec.cmd_vel):
            self._require_within(("cmd_vel", number), {"max_speed": base.v, "max_yaw_rate": base.w})
        speeds = dict.fromkeys((w.name for w in self._wheels.values() if w.joint in self._experiment.robot.motors), 0.0)
        for number, command in enumerate(spec.joint_commands):
            if command.position or command.effort:
                problem = "a position or an effort sets no speed, so it cannot be limited."
                raise error(("joint_commands", number), f"{problem} With --arm, use a trajectory or a velocity.")
            speeds |= command.velocity
            self._require_within(("joint_commands", number), self._against_limits(speeds))
        if spec.cmd_vel and any(self._wheels.keys() & one.velocity.keys() for one in spec.joint_commands):
            raise error(("joint_commands",), "with --arm, drive the wheels by `cmd_vel` or by these, not by both.")
        for number, motion in enumerate(spec.trajectories):
            if self._wheels.keys() & motion.joints:
                raise error(("trajectories", number, "joints"), "with --arm, wheels take no trajectory. Use `cmd_vel`.")
            first = dict(zip(motion.joints, motion.points[0].positions, strict=True))
            self._require_within(("trajectories", number), {"max_joint_speed": _peak_speed(motion, first)})

    def _require_within(self, key: Key, asked: Mapping[str, float]) -> None:
        for name, value in asked.items():
            if abs(value) > getattr(self._limits, name) + 1e-9:
                problem = f"asks for {abs(value):.3g}, but `hardware.{name}` is {getattr(self._limits, name):g}."
                raise self._experiment.document.error(key, f"{problem} Slow it down.")

    def _against_limits(self, speeds: Mapping[str, float]) -> dict[str, float]:
        """Joints' speeds as what the limits bound. NaN for the base unless both sides have one."""
        wheels, robot = [wheel for name, wheel in self._wheels.items() if name in speeds], self._experiment.robot
        base = np.full(2, math.nan)
        if len({wheel.side for wheel in wheels}) == 2:
            travels = np.array([wheel.direction * wheel.tire.effective_radius for wheel in wheels])
            separation = robot.spec.drive.wheel_separation or robot.track
            base = [speeds[one.name] for one in wheels] @ side_drive(
                np.array([w.side for w in wheels]), travels, separation
            )[1]
        fastest = np.abs([speed for name, speed in speeds.items() if name in self._others]).max(initial=0)
        return {"max_speed": base[0], "max_yaw_rate": base[1], "max_joint_speed": fastest}

    def check_start(self, positions: Mapping[str, float]) -> None:
        """That no trajectory has too far to go from where the robot is."""
        at = dict(positions)
        for motion in sorted(self._experiment.spec.trajectories, key=lambda motion: motion.start):
            self.check_trajectory(motion, at)
            at |= zip(motion.joints, motion.points[-1].positions, strict=True)

    def check_trajectory(self, motion: Trajectory, positions: Mapping[str, float]) -> None:
        for name in set(motion.joints) - positions.keys():
            raise StopError(f'the robot does not report the position of "{name}"')
        if (speed := _peak_speed(motion, positions)) > self._limits.max_joint_speed + 1e-9:
            problem = f"from where the robot is, the trajectory at {motion.start:g} s needs a speed of {speed:.3g}"
            raise StopError(f"{problem}, above `hardware.max_joint_speed`")

    def hear_heartbeat(self) -> None:
        self._heartbeat = time.monotonic()

    def hear_feedback(self, states: Any) -> None:
        """A message that repeats its stamp is no news."""
        stamp = nanoseconds(states.header.stamp)
        speeds = dict(zip(states.name, states.velocity, strict=False))
        self._speeds |= speeds
        if (stamp == 0 or stamp != self._stamp) and speeds.keys() & self._wheels.keys():
            self._feedback, self._stamp = time.monotonic(), stamp

    def objection(self) -> str | None:
        """Why the robot may not move now, if so."""
        now, limits = time.monotonic(), self._limits
        if now - self._heartbeat > limits.heartbeat_timeout:
            return f"no heartbeat came for {limits.heartbeat_timeout:g} s"
        if now - self._feedback > limits.feedback_timeout:
            return f"no new joint_states with the wheels' speeds came for {limits.feedback_timeout:g} s"
        for name, value in self._against_limits(self._speeds).items():
            if math.isnan(value):
                return "joint_states has a NaN for a speed, or no speed for one side's wheels"
            if abs(value) > _OVERSHOOT * getattr(limits, name) + _NOISE:
                return f"the robot reached {abs(value):.3g}, and `hardware.{name}` is {getattr(limits, name):g}"
        return None


def _peak_speed(motion: Trajectory, start: Mapping[str, float]) -> float:
    """Of its cubics, setting off from rest at `start`."""
    peak, share = 0.0, np.linspace(0, 1, 41)[:, None]
    for column, name in enumerate(motion.joints):
        times, positions, given = motion.column(column)
        speeds = np.append(0, waypoint_velocities(times, positions, given))
        means = np.diff(positions, prepend=start[name]) / np.maximum(np.diff(times, prepend=motion.start), 1e-3)
        along = (
            6 * share * (1 - share) * means
            + (1 - share) * (1 - 3 * share) * speeds[:-1]
            + share * (3 * share - 2) * speeds[1:]
        )
        peak = max(peak, float(np.abs(along).max()))
    return peak
