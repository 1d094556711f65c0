"""How a run starts, what `loads` do, and what the sensors say."""

import math

import numpy as np
import pytest
from arms import boom
from rovers import G, Rover, joint, limit, link

import mm_experiments as mm

ROVER = Rover()
WITH_BOOM = ROVER.but(sag=0.005, parts=boom(3, 0.4) + link("hook") + joint("eye", "fixed", "rod", "hook", (0.4, 0, 0)))


def effort(result, name):
    return result["joint_effort"][:, result.joints.index(name)]


def assert_still(result):
    """The statics are solved to 1e-9 of the weight."""
    assert not any("equilibrium" in warning for warning in result.warnings)
    for signal in ("linear_velocity", "angular_velocity", "joint_velocity"):
        assert np.abs(result[signal]).max() < 1e-6, signal
    for signal in ("contact_force", "joint_effort"):
        assert np.ptp(result[signal], axis=0).max() < 1e-3, signal


def test_mr1_starts_at_rest_with_a_payload_across_a_slope(engine):
    overrides = {
        "duration": 1,
        "ground.slope_deg": 8,
        "initial": {"yaw_deg": 30, "joints": {"turret_joint": 0.3, "arm_1_joint": 0.5}},
        "loads": [{"link": "tip", "force": [10, -20, -100]}],
    }
    result = mm.run("mr1", engine=engine, overrides=overrides)
    assert_still(result)
    assert result["contact_force"][0].sum(axis=0) == pytest.approx([-10, 20, 323 * G + 100], abs=1e-3)


def test_motors_hold_the_slope_from_the_first_sample(engine):
    result = ROVER.run(engine, 0.5, ground={"slope_deg": 20})
    assert_still(result)
    torque = ROVER.weight * math.sin(math.radians(20)) * ROVER.radius
    assert ROVER.forward(result, "joint_effort")[0].sum() == pytest.approx(torque, rel=1e-6)


def test_off_centre_mass_loads_the_tires_as_a_rigid_table(engine):
    rover = ROVER.but(center=(0.05, -0.08, 0), sag=0.004)
    result = rover.run(engine, 0.3)
    assert_still(result)
    shares = [1 + 0.05 / x - 0.08 / y for x, y, _ in rover.hubs.values()]
    # It leans by under 1 mrad, which moves the loads by under 0.1 %.
    assert result["tire_load"][0] == pytest.approx(rover.share * np.array(shares), rel=1e-3)


def test_passive_pendulum_starts_plumb(engine):
    bob = link("bob", 1, [1e-3] * 3, (0, 0, -0.1))
    parts = bob + joint("hinge", "revolute", "hull", "bob", (0, 0, 0.3), axis=(0, 1, 0), extra=limit(-1, 1))
    result = ROVER.but(parts=parts).run(engine, 0.5, **{"ground.slope_deg": 10, "robot.joints.hinge.passive": True})
    assert_still(result)
    pitch = 2 * math.asin(result["orientation"][0, 1])
    assert result["joint_position"][0, result.joints.index("hinge")] == pytest.approx(-pitch, abs=1e-6)


def test_motor_too_weak_to_hold_warns_and_lets_the_arm_fall_to_its_stop(engine):
    result = ROVER.but(parts=boom(3, 0.4, effort=2, lower=-0.3)).run(engine, 1)
    assert 'no static equilibrium: "boom" needs an effort of 5.886' in result.warnings[0]
    # The stop is 2 mrad past the limit. An engine may enter it by one step's travel, 4 rad/s x 1 ms.
    assert result["joint_position"][-1, result.joints.index("boom")] == pytest.approx(-0.302, abs=0.004)


def test_robot_that_cannot_stand_warns_and_tips(engine):
    result = ROVER.but(center=(0.3, 0, 0.2)).run(engine, 0.5)
    assert "cannot stand" in result.warnings[0]
    assert result["orientation"][-1, 1] > math.sin(0.1 / 2)


def test_initial_speed_goes_on_along_the_heading_without_a_jolt(engine):
    result = ROVER.run(engine, 0.5, initial={"speed": 1.5, "yaw_deg": 90, "x": 2, "y": -1})
    # Steady rolling slips by 0.015 / 20, or 0.075 %.
    assert result["linear_velocity"][:, 0] == pytest.approx(1.5, rel=2e-3)
    assert result["position"][-1, :2] == pytest.approx([2, -1 + 0.75], abs=2e-3)


def test_drop_falls_freely_and_comes_to_rest(engine):
    result = ROVER.run(engine, 2, initial={"drop": 0.1})
    height, time = result["position"][:, 2] - ROVER.radius * (1 - ROVER.sag), result["time"]
    # Semi-implicit Euler falls g t dt / 2 too far: 0.6 mm by 0.12 s.
    assert height[:13] == pytest.approx(0.1 - G * time[:13] ** 2 / 2, abs=6e-4)
    assert result["imu_acceleration"][:13] == pytest.approx(0, abs=1e-6)
    assert height[-1] == pytest.approx(0, abs=1e-7)


def test_load_acts_at_its_point_on_a_fixed_link_from_its_start_to_its_end(engine):
    load = {"link": "hook", "point": [0.1, 0, 0], "force": [0, 0, -20], "start": 0.2, "end": 1.4}
    result = WITH_BOOM.run(engine, 2.6, loads=[load])
    own, weight = 3 * G * 0.2, WITH_BOOM.weight + 3 * G
    assert effort(result, "boom")[[19, 139, 260]] == pytest.approx([own, own + 20 * 0.5, own], rel=1e-3)
    assert result["tire_load"][[19, 139, 260]].sum(axis=1) == pytest.approx([weight, weight + 20, weight], rel=1e-3)


def test_load_moment_is_in_world_axes(engine):
    # Heading along y, the world's x is the robot's right, and a moment about it lifts the boom.
    result = WITH_BOOM.run(
        engine, 1.2, initial={"yaw_deg": 90}, loads=[{"link": "rod", "moment": [4, 0, 0], "start": 0.1}]
    )
    assert effort(result, "boom")[-1] == pytest.approx(3 * G * 0.2 - 4, rel=1e-3)


def test_load_gives_exactly_its_impulse(engine):
    load = {"link": "hull", "force": [80, -40, 0], "start": 0.05, "end": 0.15}
    result = ROVER.run(engine, 0.3, ground={"friction": 0}, loads=[load])
    assert result["linear_velocity"][-1] == pytest.approx([0.2, -0.1, 0], abs=1e-6)


def test_imu_on_a_turned_link_feels_gravity_and_the_turn(engine):
    mount = link("imu_link") + joint("imu_mount", "fixed", "hull", "imu_link", (0.2, 0, 0), (0, 0, math.pi / 2))
    result = ROVER.but(parts=mount).run(engine, 2, cmd_vel=[{"t": 0, "w": 2}])
    yaw_rate = result["angular_velocity"][-1, 2]
    assert result["imu_angular_velocity"][-1] == pytest.approx([0, 0, yaw_rate], abs=1e-6)
    # The centre is along the IMU's y. The acceleration is the last step's mean, so it lags by 0.6 mrad.
    assert result["imu_acceleration"][-1] == pytest.approx([0, 0.2 * yaw_rate**2, G], abs=1e-3)


def test_odometry_is_blind_to_skidding(engine):
    result = ROVER.but(axes="outward").run(engine, 3, cmd_vel=[{"t": 0, "v": 0.4, "w": 0.5}])
    assert result["odom_velocity"][-1] == pytest.approx([0.4, 0, 0.5], rel=1e-3)
    assert result["angular_velocity"][-1, 2] < 0.8 * 0.5
    # Over the last second it draws a chord of a circle of 0.8 m.
    start, end = result["odom_pose"][[200, 300]]
    assert end[2] - start[2] == pytest.approx(0.5, rel=1e-3)
    chord, heading = 2 * 0.8 * math.sin(0.25), start[2] + 0.25
    assert (end - start)[:2] == pytest.approx([chord * math.cos(heading), chord * math.sin(heading)], rel=2e-3)
