"""Rolling, parking and spinning: on the contract's cart, on MR-1, and on robots unlike either."""

import math

import numpy as np
import pytest
from arms import six_axis
from rovers import BALL, BIG, SWIVEL, TINY, G, Rover
from scipy.optimize import brentq

import mm_experiments as mm

PLAIN = Rover()
SKID_STEERS = {
    "1.5 kg, axes right": TINY.but(axes="right"),
    "2 t, axes outward": BIG.but(axes="outward"),
    "turned frames, massless root": PLAIN.but(axes="turned", footprint=True),
    "light wheels": PLAIN.but(wheel_share=0.002),
    "stiff tires": PLAIN.but(sag=0.001, grip=100),
    "no damping": PLAIN.but(damping_ratio=0),
    "tall": PLAIN.but(center=(0, 0, 0.25)),
}
OTHERS = {
    "off centre": PLAIN.but(center=(0.06, -0.04, 0.1)),
    "six wheels": PLAIN.but(axles=3, axes="outward"),
    "ball caster": BALL.but(footprint=True),
}


def each(rovers):
    return pytest.mark.parametrize("rover", rovers.values(), ids=rovers)


def travel(result):
    return np.linalg.norm(result["position"] - result["position"][0], axis=1).max()


def steady(result, signal, since):
    return result[signal][result["time"] >= since]


def test_contract_roll(engine, shared):
    result = mm.run(shared / "contract/roll.yaml", engine=engine)
    before = result["time"] < 1
    assert result["tire_load"][before] == pytest.approx(245.25, rel=1e-6)
    assert result["position"][before, 2] == pytest.approx(0.2 - 245.25 / 50_000, rel=1e-6)
    assert steady(result, "linear_velocity", 3)[:, 0] == pytest.approx(0.5, rel=0.03)
    assert steady(result, "joint_effort", 3).sum(axis=1) == pytest.approx(3.92, rel=0.03)


def test_contract_park(engine, shared):
    result = mm.run(shared / "contract/park.yaml", engine=engine)
    assert result["time"][-1] == pytest.approx(60)
    assert travel(result) < 1e-3
    assert not result.warnings


def test_contract_spin(engine, shared):
    result = mm.run(shared / "contract/spin.yaml", engine=engine)
    yaw_rate = steady(result, "angular_velocity", 3)[:, 2]
    assert 0.42 < yaw_rate.mean() < 0.53
    assert yaw_rate.std() < 0.01 * yaw_rate.mean()
    assert travel(result) < 0.01


def test_mr1_rolls_at_its_published_speed_and_torque(engine):
    wheels = {"rear_left_joint": 2.0, "rear_right_joint": 2.0}
    # Setting off rocks it on its four loaded tires by 20 N m. That decays at c x² / 2 I, about 1.2 a second.
    overrides = {"duration": 7, "joint_commands": [{"t": 0, "velocity": wheels}]}
    result = mm.run("mr1", engine=engine, overrides=overrides)
    torque = steady(result, "joint_effort", 5)[:, [result.joints.index(name) for name in wheels]].sum(axis=1)
    assert steady(result, "linear_velocity", 5)[:, 0] == pytest.approx(0.373, rel=0.03)
    assert torque == pytest.approx(11.8, rel=0.03)


@each(SKID_STEERS | OTHERS)
def test_rolls_at_the_commanded_speed_on_its_rolling_resistance(engine, rover):
    result = rover.run(engine, 2.4, cmd_vel=[{"t": 0.2, "v": 0.5}])
    assert result["tire_load"][:20].sum(axis=1) == pytest.approx(rover.weight, rel=1e-6)
    # The contract's 3 %, and its two seconds to settle.
    assert steady(result, "linear_velocity", 2.2)[:, 0] == pytest.approx(0.5, rel=0.03)
    torque = rover.forward(result, "joint_effort")[220:].sum(axis=1)
    assert torque == pytest.approx(rover.resistance * rover.weight * rover.radius, rel=0.03)


@each(SKID_STEERS | OTHERS | {"swivel caster": SWIVEL, "arm": PLAIN.but(mass=90, parts=six_axis())})
def test_parks_on_a_slope(engine, rover):
    result = rover.run(engine, 1, ground={"slope_deg": 15}, initial={"yaw_deg": 50})
    # It starts in equilibrium, so only the solver's residual moves it. 0.1 um a second is 6 um a minute.
    assert travel(result) < 1e-7
    assert not any("equilibrium" in warning for warning in result.warnings)


def brush_yaw_rate(rover, commanded):
    """The yaw rate at which a tire's force, by Fiala's law, has no moment about the centre."""
    ahead, aside = rover.wheelbase / 2, rover.track / 2
    stiffness = rover.grip * rover.share * np.array([1, 0.8])
    capacity = 3 * rover.friction * rover.share

    def moment(yaw_rate):
        slip = np.array([(commanded - yaw_rate) * aside, yaw_rate * ahead]) / (commanded * aside)
        # Past full sliding, the slip that is left over lies along the force.
        if np.linalg.norm(stiffness * slip) > capacity:
            extra = brentq(lambda extra: np.linalg.norm(slip / (1 / stiffness + extra)) - capacity, 0, 1)
            return slip / (1 / stiffness + extra) @ (aside, -ahead)
        return stiffness * slip @ (aside, -ahead)

    return brentq(moment, 0, commanded)


@each(SKID_STEERS)
def test_spins_on_the_spot_at_the_rate_where_the_tires_moments_cancel(engine, rover):
    result = rover.run(engine, 3, cmd_vel=[{"t": 0, "w": 0.8}])
    yaw_rate = steady(result, "angular_velocity", 2.5)[:, 2]
    # These tires slide over their whole patch, so they have no aligning moment that the balance would lack.
    assert yaw_rate == pytest.approx(brush_yaw_rate(rover, 0.8), rel=0.005)
    assert travel(result) < 1e-3


def test_joint_damping_and_friction_add_to_the_torque(engine):
    rover = PLAIN.but(wheel_joint='<dynamics damping="0.3" friction="0.4"/>')
    result = rover.run(engine, 2, cmd_vel=[{"t": 0, "v": 0.6}])
    each_wheel = rover.resistance * rover.share * rover.radius + 0.3 * 0.6 / rover.radius + 0.4
    assert rover.forward(result, "joint_effort")[-1] == pytest.approx(each_wheel, rel=0.005)


@each({"ball": BALL, "swivel": SWIVEL})
def test_differential_drive_follows_an_arc_and_reverses_without_shimmy(engine, rover):
    commands = [{"t": 0, "v": 0.5, "w": 0.5}, {"t": 1.5, "v": -1.2}]
    result = rover.run(engine, 4, cmd_vel=commands)
    # The caster's drag and the turn's side force cost under 1 % in slip.
    assert result["linear_velocity"][149, 0] == pytest.approx(0.5, rel=0.01)
    assert result["angular_velocity"][149, 2] == pytest.approx(0.5, rel=0.01)
    assert steady(result, "linear_velocity", 3.7)[:, 0] == pytest.approx(-1.2, rel=0.01)
    assert steady(result, "angular_velocity", 3.7)[:, 2] == pytest.approx(0, abs=1e-3)
    if rover.caster == "swivel":
        swivel = steady(result, "joint_position", 3.7)[:, result.joints.index("swivel")]
        assert np.abs(swivel) == pytest.approx(math.pi, abs=1e-3)


def test_chained_wheels_share_one_motor(engine):
    rover = PLAIN.but(axles=3, axes="outward")
    result = rover.run(engine, 2.5, cmd_vel=[{"t": 0, "v": 0.5}], **{"robot.drive.chained": True})
    side = rover.resistance * rover.mass * G * rover.radius / 2
    assert rover.forward(result, "joint_effort")[-1] == pytest.approx([0, 0, side] * 2, rel=0.005)
    assert rover.forward(result, "joint_velocity")[-1] == pytest.approx(0.5 / rover.radius, rel=0.005)
