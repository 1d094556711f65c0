import json

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability
from transforms3d.affines import compose
from transforms3d.quaternions import quat2mat

import mm_experiments as mm
from bags import numbers, read_bag, stamp_of

BUSY = {
    "duration": 5,
    "ground.slope_deg": 4,
    "initial": {"x": 1, "y": -2, "yaw_deg": 30},
    "cmd_vel": [{"t": 0.5, "v": 0.4, "w": 0.3}],
    "joint_commands": [{"t": 1.005, "position": {"extension_joint": 0.1}, "velocity": {"gripper_joint": 0.5}}],
    "trajectories": [{"joints": ["turret_joint"], "start": 0.25, "points": [{"t": 4.5, "positions": [0.5]}]}],
}


@pytest.fixture(scope="module")
def recorded(engine, tmp_path_factory):
    out = tmp_path_factory.mktemp("recorded")
    return mm.run("mr1", out=out, engine=engine, overrides=BUSY), read_bag(out / "bag"), out


def column(topic, pick):
    return np.array([pick(message) for _, message in topic])


def test_topics_have_the_standard_types(recorded):
    result, bag, _ = recorded
    assert {topic: pairs[0][1].__msgtype__.replace("/msg", "") for topic, pairs in bag.items()} == {
        "/cmd_vel": "geometry_msgs/TwistStamped",
        "/joint_trajectory": "trajectory_msgs/JointTrajectory",
        "/joint_commands": "sensor_msgs/JointState",
        "/joint_states": "sensor_msgs/JointState",
        "/odom": "nav_msgs/Odometry",
        "/imu": "sensor_msgs/Imu",
        "/ground_truth": "nav_msgs/Odometry",
        "/tf": "tf2_msgs/TFMessage",
        "/tf_static": "tf2_msgs/TFMessage",
        "/robot_description": "std_msgs/String",
        "/clock": "rosgraph_msgs/Clock",
        **{f"/contact/{tire}": "geometry_msgs/WrenchStamped" for tire in result.tires},
    }


def test_messages_are_stamped_in_simulated_time_at_100_hz(recorded):
    _, bag, _ = recorded
    expected = list(range(0, 5 * 10**9 + 1, 10**7))
    for topic in ("/cmd_vel", "/joint_states", "/odom", "/imu", "/ground_truth", "/contact/front_left_joint"):
        assert [time for time, _ in bag[topic]] == expected == [stamp_of(message) for _, message in bag[topic]]
    assert [message.clock.sec * 10**9 + message.clock.nanosec for _, message in bag["/clock"]] == expected
    assert [{stamp_of(one) for one in message.transforms} for _, message in bag["/tf"]] == [{one} for one in expected]


def test_the_bag_holds_the_runs_numbers_bit_for_bit(recorded):
    result, bag, _ = recorded
    picks = {
        "position": ("/ground_truth", lambda message: numbers(message.pose.pose.position)),
        "orientation": ("/ground_truth", lambda message: numbers(message.pose.pose.orientation)),
        "linear_velocity": ("/ground_truth", lambda message: numbers(message.twist.twist.linear)),
        "angular_velocity": ("/ground_truth", lambda message: numbers(message.twist.twist.angular)),
        "imu_acceleration": ("/imu", lambda message: numbers(message.linear_acceleration)),
        "imu_angular_velocity": ("/imu", lambda message: numbers(message.angular_velocity)),
        "joint_position": ("/joint_states", lambda message: message.position),
        "joint_velocity": ("/joint_states", lambda message: message.velocity),
        "joint_effort": ("/joint_states", lambda message: message.effort),
        "cmd_vel": ("/cmd_vel", lambda message: [message.twist.linear.x, 0, message.twist.angular.z]),
        "odom_velocity": ("/odom", lambda message: [message.twist.twist.linear.x, 0, message.twist.twist.angular.z]),
    }
    for signal, (topic, pick) in picks.items():
        assert np.array_equal(column(bag[topic], pick), result[signal]), signal
    for index, tire in enumerate(result.tires):
        forces = column(bag[f"/contact/{tire}"], lambda message: numbers(message.wrench.force))
        assert np.array_equal(forces, result["contact_force"][:, index])
    assert bag["/joint_states"][0][1].name == result.joints


def test_the_transforms_lead_from_the_world_to_the_tip(recorded):
    result, bag, _ = recorded
    by_child = {one.child_frame_id: one for topic in ("/tf_static", "/tf") for one in bag[topic][-1][1].transforms}
    frame, pose = "tip", np.eye(4)
    while frame != "world":
        shift, turn = by_child[frame].transform.translation, by_child[frame].transform.rotation
        pose = compose(numbers(shift), quat2mat(np.roll(numbers(turn), 1)), np.ones(3)) @ pose
        frame = by_child[frame].header.frame_id
    assert pose[:3, 3] == pytest.approx(result["tip_position"][-1], abs=1e-9)


def test_joint_commands_are_recorded_as_they_were_given(recorded):
    _, bag, _ = recorded
    sent = [(time, one.name, [*one.position], [*one.velocity]) for time, one in bag["/joint_commands"]]
    assert sorted(sent) == [
        (1_005_000_000, ["extension_joint"], [0.1], []),
        (1_005_000_000, ["gripper_joint"], [], [0.5]),
    ]
    ((time, motion),) = bag["/joint_trajectory"]
    (point,) = motion.points
    assert (time, motion.joint_names, [*point.positions]) == (250_000_000, ["turret_joint"], [0.5])
    assert (point.time_from_start.sec, point.time_from_start.nanosec) == (4, 250_000_000)


def test_the_description_reaches_a_viewer_that_starts_late(recorded):
    with AnyReader([recorded[2] / "bag"]) as reader:
        for topic in ("/robot_description", "/tf_static"):
            (profile,) = reader.topics[topic].connections[0].ext.offered_qos_profiles
            assert profile.durability == QosDurability.TRANSIENT_LOCAL


def test_the_summary_agrees_with_the_samples(recorded, engine):
    result, _, out = recorded
    summary = json.loads((out / "summary.json").read_text())
    assert (summary["format"], summary["status"], summary["engine"]["name"]) == (1, "done", engine)
    assert summary["engine"]["version"][0].isdigit()
    assert summary["distance"] == pytest.approx(np.linalg.norm(np.diff(result["position"], axis=0), axis=1).sum())
    effort = result["joint_effort"][:, result.joints.index("turret_joint")]
    assert summary["motors"]["turret_joint"]["peak_effort"] == np.abs(effort).max()
    assert summary["motors"]["turret_joint"]["rms_effort"] == pytest.approx(np.sqrt(np.mean(effort**2)))
    assert [tire["least_load"] for tire in summary["tires"].values()] == result["tire_load"].min(axis=0).tolist()


def test_the_stored_inputs_give_the_same_bag_again(recorded, engine, tmp_path):
    out = recorded[2]
    mm.run(out / "inputs/experiment.yaml", out=tmp_path, engine=engine)
    assert (tmp_path / "bag/bag.mcap").read_bytes() == (out / "bag/bag.mcap").read_bytes()


def test_a_joint_name_that_ros_forbids_still_gets_a_topic(mujoco, examples, tmp_path):
    for name in ("rover.urdf.xacro", "rover.robot.yaml"):
        (tmp_path / name).write_text((examples / "rover" / name).read_text().replace("front_left", "1st-left"))
    mm.run(tmp_path / "rover.robot.yaml", out=tmp_path / "out", engine=mujoco, overrides={"duration": 0.1})
    assert "/contact/_1st_left_joint" in read_bag(tmp_path / "out/bag")
