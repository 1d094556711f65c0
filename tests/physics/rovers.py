"""Writes test robots: a URDF that knows nothing of mm, and its robot file."""

import json
import math
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import mm_experiments as mm

G = 9.81


def words(values):
    return " ".join(repr(float(value)) for value in values)


def link(name, mass=0.0, inertia=(0, 0, 0), center=(0, 0, 0), rpy=(0, 0, 0), shape=""):
    """`shape` collides, and shares the frame of the inertia."""
    origin = f'<origin xyz="{words(center)}" rpy="{words(rpy)}"/>'
    moments = 'ixx="{}" iyy="{}" izz="{}" ixy="0" ixz="0" iyz="0"'.format(*inertia)
    inertial = f'<inertial>{origin}<mass value="{mass}"/><inertia {moments}/></inertial>' if mass else ""
    collision = f"<collision>{origin}<geometry>{shape}</geometry></collision>" if shape else ""
    return f'<link name="{name}">{inertial}{collision}</link>'


def joint(name, kind, parent, child, xyz=(0, 0, 0), rpy=(0, 0, 0), axis=(0, 0, 1), extra=""):
    place = f'<origin xyz="{words(xyz)}" rpy="{words(rpy)}"/><axis xyz="{words(axis)}"/>'
    return f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{place}{extra}</joint>'


def limit(lower, upper, effort=0, velocity=0):
    return f'<limit lower="{lower}" upper="{upper}" effort="{effort}" velocity="{velocity}"/>'


def disc(mass, radius):
    """A uniform wheel's inertia about its own z axis, and its shape."""
    across = mass * radius**2 * (1 / 4 + 1 / 48)
    return (across, across, mass * radius**2 / 2), f'<cylinder radius="{radius}" length="{radius / 2}"/>'


@dataclass(frozen=True)
class Rover:
    """The origin of `hull` is at axle height: amid the wheels, or on the driven axle if there is a caster."""

    mass: float = 40.0  # of all but `parts`
    radius: float = 0.15
    wheelbase: float = 0.5  # or how far the caster is behind the axle
    track: float = 0.6
    axles: int = 2
    caster: str | None = None  # "ball" or "swivel"
    wheel_share: float = 0.04  # of the mass, in each wheel
    center: tuple = (0.0, 0.0, 0.0)  # of that mass
    sag: float = 0.03  # of the radius, under an equal share of the weight
    damping_ratio: float = 0.3
    grip: float = 20.0  # slip stiffness over that share
    friction: float = 0.9
    resistance: float = 0.015
    axes: str = "left"  # "right", "outward", or "turned" joint frames
    footprint: bool = False
    wheel_joint: str = ""  # more of each wheel joint's URDF
    parts: str = ""  # more of the robot's URDF
    tire: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)

    def but(self, **changes):
        return replace(self, **changes)

    @property
    def weight(self):
        return self.mass * G

    @property
    def share(self):
        return self.weight / (2 * self.axles)

    @property
    def stiffness(self):
        return self.share / (self.sag * self.radius)

    @property
    def wheel_inertia(self):
        return self.wheel_share * self.mass * self.radius**2 / 2

    @property
    def hubs(self):
        """By joint, as the robot file lists them."""
        xs = np.linspace(1, -1, self.axles) * self.wheelbase / 2 if self.axles > 1 else [0.0]
        sides = {"port": self.track / 2, "starboard": -self.track / 2}
        return {f"{side}_{i}": (x, y, 0.0) for side, y in sides.items() for i, x in enumerate(xs)}

    @property
    def signs(self):
        """Of each wheel joint's velocity when the rover rolls forward."""
        left, right = {"left": (1, 1), "right": (-1, -1)}.get(self.axes, (1, -1))
        return np.array([left] * self.axles + [right] * self.axles)

    def urdf(self):
        wheel_mass = self.wheel_share * self.mass
        hull = self.mass - 2 * self.axles * wheel_mass - (self.mass / 1000 if self.caster else 0)
        squares = np.array([self.wheelbase, self.track, self.radius + 2 * self.center[2]]) ** 2
        center = np.multiply(self.center, self.mass / hull)
        parts = [link("hull", hull, hull * (squares.sum() - squares) / 12, center), self.parts, self._caster()]
        if self.footprint:
            parts += [link("base_footprint"), joint("riser", "fixed", "base_footprint", "hull", (0, 0, self.radius))]
        inertia, shape = disc(wheel_mass, self.radius)
        for (name, hub), sign in zip(self.hubs.items(), self.signs, strict=True):
            rpy, axis, lying = (0, 0, 0), (0, sign, 0), (math.pi / 2, 0, 0)
            if self.axes == "turned":
                rpy = (Rotation.from_euler("x", -sign * math.pi / 2) * Rotation.from_euler("z", 0.7)).as_euler("xyz")
                axis, lying = (0, 0, 1), (0, 0, 0)
            parts.append(link(f"{name}_rim", wheel_mass, inertia, rpy=lying, shape=shape))
            parts.append(joint(name, "continuous", "hull", f"{name}_rim", hub, rpy, axis, self.wheel_joint))
        return f'<robot name="rover">{"".join(parts)}</robot>'

    def _caster(self):
        """It weighs a thousandth of the rover, and touches the ground when the hull is level."""
        mass, radius = self.mass / 2000, self.radius / 3
        place = (-self.wheelbase, 0, radius - self.radius)
        if self.caster == "ball":
            ball = link("skid", 2 * mass, [mass * radius**2] * 3, shape=f'<sphere radius="{radius}"/>')
            return ball + joint("skid_mount", "fixed", "hull", "skid", place)
        if self.caster == "swivel":
            inertia, shape = disc(mass, radius)
            return (
                link("fork", mass, [mass * radius**2] * 3)
                + joint("swivel", "continuous", "hull", "fork", np.add(place, (0.7 * radius, 0, 0)))
                + link("roller", mass, inertia, rpy=(math.pi / 2, 0, 0), shape=shape)
                + joint("roller_axle", "continuous", "fork", "roller", (-0.7 * radius, 0, 0), axis=(0, 1, 0))
            )
        return ""

    def write(self, folder):
        folder, names = Path(folder), list(self.hubs)
        tire = {
            "radius": self.radius,
            "width": self.radius / 2,
            "vertical_stiffness": self.stiffness,
            "vertical_damping": 2 * self.damping_ratio * math.sqrt(self.stiffness * self.share / G),
            "slip_stiffness": self.grip * self.share,
            "cornering_stiffness": 0.8 * self.grip * self.share,
            "friction": self.friction,
            "rolling_resistance": self.resistance,
        }
        kind = "differential" if self.caster else "skid_steer"
        drive = {"type": kind, "left": names[: self.axles], "right": names[self.axles :]}
        robot = {"format": 1, "urdf": "rover.urdf", "drive": drive, "tire": tire | self.tire} | self.settings
        (folder / "rover.urdf").write_text(self.urdf())
        (folder / "rover.robot.yaml").write_text(json.dumps(robot))
        return folder / "rover.robot.yaml"

    def run(self, engine, duration, **keys):
        with tempfile.TemporaryDirectory() as folder:
            return mm.run(self.write(folder), engine=engine, overrides={"duration": duration, **keys})

    def motors_off(self, t=0.0):
        return [{"t": t, "effort": dict.fromkeys(self.hubs, 0.0)}]

    def forward(self, result, signal):
        """A signal of the driven wheels' joints, positive forward."""
        return result[signal][:, [result.joints.index(name) for name in self.hubs]] * self.signs


TINY = Rover(mass=1.5, radius=0.033, wheelbase=0.12, track=0.16)
BIG = Rover(mass=2000, radius=0.5, wheelbase=1.8, track=1.7)
BALL = Rover(axles=1, caster="ball", center=(-0.12, 0, 0.05), wheelbase=0.35, track=0.45, radius=0.1)
SWIVEL = BALL.but(caster="swivel")
