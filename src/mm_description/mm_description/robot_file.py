"""The schema of a robot file."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from mm_description.spec import FileSpec, NonNegative, Positive, Spec, Vector

_Pair = Annotated[list[NonNegative], Field(min_length=2, max_length=2)]


class Tire(Spec):
    model: Literal["fiala"] = Field("fiala", description="The slip law.")
    radius: Positive = Field(description="Unloaded radius [m].")
    rolling_radius: Positive | None = Field(
        None, description="Travel per radian, and the drive torque's arm [m]. By default `radius`."
    )
    width: Positive = Field(description="Width [m].")
    vertical_stiffness: Positive | None = Field(None, description="Load per deflection [N/m].")
    load_deflection: list[_Pair] | None = Field(
        None, min_length=1, description="In place of `vertical_stiffness`: rising pairs of [deflection m, load N]."
    )
    vertical_damping: NonNegative = Field(description="Load per rate of deflection [N s/m].")
    slip_stiffness: Positive = Field(description="Slope of drive force against slip at zero slip [N].")
    cornering_stiffness: Positive = Field(description="Slope of side force against slip angle at zero [N/rad].")
    friction: NonNegative = Field(description="Coefficient of friction.")
    rolling_resistance: NonNegative = Field(0.0, lt=1, description="Resisting moment over (load x radius).")

    @property
    def spring(self) -> list[list[float]]:
        """Pairs of deflection and load, from (0, 0) on."""
        table = self.load_deflection or [[1.0, self.vertical_stiffness or 0.0]]
        return table if table[0] == [0, 0] else [[0.0, 0.0], *table]

    @property
    def effective_radius(self) -> float:
        return self.rolling_radius or self.radius

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.vertical_stiffness is None) == (self.load_deflection is None):
            raise ValueError("needs either `vertical_stiffness` or `load_deflection`. Give exactly one.")
        if len(self.spring) < 2 or any(b[0] <= a[0] or b[1] <= a[1] for a, b in pairwise(self.spring)):
            raise ValueError("in `load_deflection`, each deflection and each load must be above the one before.")
        if not 0.5 <= self.effective_radius / self.radius <= 1.5:
            raise ValueError(f"`rolling_radius` is {self.rolling_radius}, but must be within half of `radius`.")
        return self


class Drive(Spec):
    type: Literal["skid_steer", "differential"] = Field(description="`skid_steer`, or `differential` with casters.")
    left: list[str] = Field(min_length=1, description="The left wheels' joints, front to rear.")
    right: list[str] = Field(min_length=1, description="The right wheels' joints, front to rear.")
    chained: bool = Field(False, description="Whether only each side's rear wheel has a motor, and drives the rest.")
    wheel_separation: Positive | None = Field(
        None, description="The track that `cmd_vel` and odometry assume [m]. By default the true one."
    )
    max_acceleration: Positive | None = Field(
        None, description="Of a wheel's rim, towards a commanded speed [m/s²]. By default 1 to 2.5, lower if tall."
    )


class Gains(Spec):
    p: NonNegative = Field(description="Effort per error.")
    i: NonNegative = Field(0.0, description="Effort per integral of the error.")
    d: NonNegative = Field(0.0, description="Effort per rate of the error.")


class Feedforward(Spec):
    velocity: float | None = Field(
        default=None, description="Effort per wanted velocity. By default the joint's damping."
    )
    acceleration: float | None = Field(
        default=None, description="Effort per wanted acceleration. By default its inertia."
    )
    friction: NonNegative | None = Field(
        default=None, description="Effort along the wanted motion. By default the joint's friction."
    )
    gravity: float = Field(default=1.0, description="The share of the carried weight that is compensated.")


class JointSettings(Spec):
    passive: bool | None = Field(
        default=None, description="Whether it has no motor. By default only casters have none."
    )
    effort_limit: Positive | None = Field(default=None, description="[N m or N]. By default the URDF's, else none.")
    velocity_limit: Positive | None = Field(
        default=None, description="Towards a target [rad/s or m/s]. By default the URDF's, else none."
    )
    acceleration_limit: Positive | None = Field(default=None, description="Towards a target [rad/s² or m/s²].")
    rotor_inertia: NonNegative | None = Field(
        default=None,
        description="The motor's, times its gear ratio squared [kg m² or kg]. By default 0, unless a load needs more.",
    )
    position_gains: Gains | None = Field(
        default=None, description="Under a position command. By default from the inertia."
    )
    velocity_gains: Gains | None = Field(
        default=None, description="Under a velocity command. By default from the inertia."
    )
    feedforward: Feedforward = Field(default_factory=Feedforward, description="Added to the PID's effort.")


class LinkSettings(Spec):
    mass: NonNegative | None = Field(None, description="[kg]. The inertia scales with it, unless that is given too.")
    center_of_mass: Vector | None = Field(None, description="In the link's frame [m].")
    inertia: Vector | None = Field(None, description="ixx, iyy, izz about the centre of mass, in link axes [kg m²].")


class RobotFile(FileSpec):
    urdf: str = Field(description="The URDF or Xacro file.")
    xacro_args: dict[str, Any] = Field({}, description="Values for the Xacro file's arguments.")
    packages: dict[str, str] = Field({}, description="Folders of ROS packages that mm does not find by itself.")
    drive: Drive = Field(description="The driven wheels.")
    tire: Tire = Field(description="The tire of every wheel.")
    tires: dict[str, dict[str, Any]] = Field(
        {}, description="By joint or ball caster, the keys of `tire` that differ. An undriven joint gets a free wheel."
    )
    casters: list[str] | None = Field(
        None, description="Joints of free wheels, and links of ball casters. By default found from the shapes."
    )
    joints: dict[str, JointSettings] = Field({}, description="Motors and loops, by joint.")
    controllers: str | None = Field(
        None, description="A ros2_control controller file, for the loops' gains and the drive: see ros2_control.md."
    )
    links: dict[str, LinkSettings] = Field({}, description="Replacements for the URDF's mass properties, by link.")
    imu_link: str | None = Field(None, description="By default the URDF's IMU sensor, `imu_link`, or the root.")
    tip_link: str | None = Field(None, description="The link to trace. By default the end of the longest arm.")
