"""The plant configuration's entries for bodies, tires, the drive and sensors. config.cpp reads them.

In a configuration a list stands for repeated elements, so numbers come in tuples and arrays.
"""

from typing import Any

import numpy as np
from _mm_tires import assume_carcass

from mm_control.kinematics import side_drive
from mm_description.geometry import quaternion_of
from mm_description.robot import Robot
from mm_description.wheels import Wheel
from mm_dynamics.scenario import Scenario

Entry = dict[str, Any]

NO_MOTOR: Entry = {
    **dict.fromkeys(("position_gains", "velocity_gains", "feedforward"), (0.0, 0.0, 0.0)),
    **dict.fromkeys(("effort_limit", "velocity_limit", "acceleration_limit", "bandwidth"), 0.0),
    **dict.fromkeys(("mode", "target", "integral"), 0.0),
    "friction_feedforward": dict.fromkeys(("limit", "stiffness", "damping"), 0.0),
}


def bodies(robot: Robot) -> list[Entry]:
    entries: list[Entry] = [
        {"link": body.link, "mass": body.mass.mass, "center_of_mass": body.mass.center, "inertia": body.mass.inertia}
        for body in robot.tree.bodies
    ]
    for entry, body, joint in zip(entries[1:], robot.tree.bodies[1:], robot.tree.joints, strict=True):
        entry.update(
            joint=joint.name,
            parent=body.parent,
            position=body.pose_in_parent[:3, 3],
            orientation=quaternion_of(body.pose_in_parent),
            axis=joint.axis,
            prismatic=int(joint.prismatic),
            armature=0.0,
            damping=joint.damping,
            motor=NO_MOTOR,
        )
    return entries


def wheel(robot: Robot, scenario: Scenario, wheel: Wheel) -> Entry:
    tire, share = wheel.tire, robot.tree.mass / len(robot.wheels)
    deflections, loads = np.array(tire.spring).T
    slopes = np.diff(loads) / np.diff(deflections)
    slope_at_rest = slopes[min(int(np.searchsorted(loads, share * scenario.gravity)), len(slopes)) - 1]
    carcass = assume_carcass(slope_at_rest, share, tire.rolling_resistance * share * scenario.gravity * tire.radius)
    on_given_ground = wheel.rolls and scenario.ground.friction is not None
    return {
        "body": wheel.body,
        "center": wheel.center,
        "axle": wheel.axle,
        "rolls": int(wheel.rolls),
        "radius": tire.radius,
        "rolling_radius": tire.effective_radius,
        "width": tire.width,
        "deflections": deflections,
        "loads": loads,
        "vertical_damping": tire.vertical_damping,
        "slip_stiffness": tire.slip_stiffness,
        "cornering_stiffness": tire.cornering_stiffness,
        "friction": scenario.ground.friction if on_given_ground else tire.friction,
        "carcass_stiffness": carcass.stiffness,
        "carcass_damping": carcass.damping,
        "rolling_resistance": tire.rolling_resistance,
        "windup_stiffness": carcass.windup_stiffness,
        "state": (0.0, 0.0, 0.0),
    }


def drive(robot: Robot) -> list[Entry]:
    wheels = robot.driven_wheels
    from_base, to_base = side_drive(
        np.array([wheel.side for wheel in wheels]),
        np.array([wheel.direction * wheel.tire.effective_radius for wheel in wheels]),
        robot.spec.drive.wheel_separation or robot.track,
    )
    return [
        {"joint": wheel.joint, "from_cmd_vel": command, "to_odometry": odometry}
        for wheel, command, odometry in zip(wheels, from_base, to_base, strict=True)
    ]


def frame(robot: Robot, link: str) -> Entry:
    place = robot.tree.frames[link]
    return {"body": place.body, "position": place.pose[:3, 3], "orientation": quaternion_of(place.pose)}
