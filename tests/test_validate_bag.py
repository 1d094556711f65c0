import copy

import numpy as np
import pytest

import mm_experiments as mm
from bags import read_bag, write_bag

EPOCH = 1_700_000_000
RUN = {
    "duration": 4,
    "initial": {},
    "ground": {},
    "loads": [],
    "cmd_vel": [{"t": 0.5, "v": 0.4, "w": 0.5}, {"t": 2.5, "v": -0.2, "w": -0.4}],
    "joint_commands": [{"t": 1, "position": {"forearm_joint": 0.5}}],
    "trajectories": [
        {
            "joints": ["upper_arm_joint"],
            "start": 0.2,
            "points": [{"t": 2, "positions": [0.6]}, {"t": 3.5, "positions": [1]}],
        }
    ],
}


@pytest.fixture(scope="module")
def robot(examples):
    return examples / "rover/rover.robot.yaml"


@pytest.fixture(scope="module")
def out(robot, mujoco, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    mm.run(robot, out=folder, engine=mujoco, overrides=RUN)
    return folder


@pytest.fixture
def topics(out):
    return read_bag(out / "bag")


def worst(found):
    return max(output["simulation"]["worst"] for output in found.scores.values())


def test_a_runs_own_bag_is_reproduced_from_its_commands(robot, out):
    found = mm.validate(robot, recording=out / "bag", engine="mujoco")
    assert {"yaw_rate", "forward_speed", "pose_position", "joint_position/forearm_joint"} <= found.scores.keys()
    assert np.ptp(found.measured["joint_position/upper_arm_joint"]) == pytest.approx(1, abs=0.01)
    assert worst(found) < 1e-6 and not found.warnings


def test_a_zero_cmd_vel_that_takes_the_wheels_back_is_replayed(robot, mujoco, tmp_path):
    wheels = {f"{end}_{side}_joint": 3 for end in ("front", "rear") for side in ("left", "right")}
    commands = {"duration": 3, "joint_commands": [{"t": 0.5, "velocity": wheels}], "cmd_vel": [{"t": 1.5, "v": 0}]}
    mm.run(robot, out=tmp_path, engine=mujoco, overrides=commands)
    assert worst(mm.validate(robot, recording=tmp_path, engine=mujoco)) < 1e-6


def test_a_heavier_payload_shows_as_the_extra_torque_that_holds_it(robot, out):
    overrides = {"robot.xacro_args.payload": 3, "duration": 0.15}
    found = mm.validate(robot, recording=out, engine="mujoco", overrides=overrides)
    # One more kilogram, 0.35 m out on a level forearm. 1 % leaves room for the base's pitch.
    assert found.scores["joint_effort/forearm_joint"]["simulation"]["bias"] == pytest.approx(9.81 * 0.35, rel=0.01)


def test_a_physical_robots_bag_with_wall_time_a_namespace_and_plain_twist(robot, topics, tmp_path):
    moved = {}
    for topic in ("/cmd_vel", "/joint_commands", "/joint_trajectory", "/joint_states", "/imu", "/ground_truth"):
        for time, message in topics[topic]:
            message.header.stamp.sec += EPOCH * (topic != "/joint_trajectory")  # whose zero means "on arrival"
            # The recorder's clock is an hour off the robot's.
            pair = (time + (EPOCH + 3600) * 10**9, message.twist if topic == "/cmd_vel" else message)
            moved.setdefault(f"/rover{topic}", []).append(pair)
    bag = write_bag(tmp_path / "field", moved)
    with pytest.raises(mm.InputError, match=r"/rover/imu.*recording\.namespace"):
        mm.validate(robot, recording=bag)
    assert worst(mm.validate(robot, recording=bag, engine="mujoco", overrides={"recording.namespace": "rover"})) < 1e-6


@pytest.mark.parametrize("field", ["velocity", "position"])
def test_a_bag_without_commands_is_driven_by_its_encoders(robot, topics, tmp_path, field):
    del topics["/cmd_vel"]
    for _, message in topics["/joint_states"] if field == "position" else ():
        message.velocity = np.zeros(0)
    found = mm.validate(robot, recording=write_bag(tmp_path / "bag", topics), engine="mujoco")
    # The loops follow the measured speeds, not the original commands, so transients differ: 2 % of the top speed.
    assert found.scores["forward_speed"]["simulation"]["rms"] < 0.02 * 0.4
    assert "joint_velocity/front_left_joint" not in found.scores


def test_a_gyro_that_is_mounted_upside_down_is_turned_into_the_roots_axes(examples, mujoco, tmp_path):
    frame = '<xacro:mm_frame name="imu_link" parent="base_link" xyz="0.1 0 0" rpy="3.1 0.4 1"/></robot>'
    for name in ("rover.urdf.xacro", "rover.robot.yaml"):
        (tmp_path / name).write_text((examples / "rover" / name).read_text().replace("</robot>", frame))
    run = mm.run(tmp_path / "rover.robot.yaml", out=tmp_path / "out", engine=mujoco, overrides=RUN)
    found = mm.validate(tmp_path / "rover.robot.yaml", recording=tmp_path / "out", engine=mujoco)
    assert found.measured["yaw_rate"] == pytest.approx(run["angular_velocity"][:, 2], abs=1e-9)


def test_commands_to_unknown_joints_are_left_out_with_a_warning(robot, topics, tmp_path):
    time, message = copy.deepcopy(topics["/joint_commands"][0])
    message.name = ["mast_joint"]
    topics["/joint_commands"].append((time, message))
    found = mm.validate(robot, recording=write_bag(tmp_path / "bag", topics), engine="mujoco")
    assert worst(found) < 1e-6 and "mast_joint" in found.warnings[0]


def test_the_recording_is_never_overwritten_by_its_own_validation(robot, out):
    with pytest.raises(mm.InputError, match="holds the recording"):
        mm.validate(robot, recording=out / "bag", out=out, overwrite=True)


def test_a_damaged_bag_is_refused(robot, out, tmp_path):
    content = (out / "bag/bag.mcap").read_bytes()
    (tmp_path / "bad.mcap").write_bytes(content.replace(b"\x28\xb5\x2f\xfd", bytes(4)))  # how zstd starts a chunk
    with pytest.raises(mm.InputError, match="cannot be read as a bag"):
        mm.validate(robot, recording=tmp_path / "bad.mcap")
