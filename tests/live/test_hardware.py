"""No physical robot takes part: a second simulation stands in for it."""

import json
import signal

import numpy as np
import pytest

from bags import read_bag

pytest.importorskip("rclpy", reason="rclpy is not installed")

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from outsider import seconds, twist
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Empty
from trajectory_msgs.msg import JointTrajectory

import mm_experiments as mm

# The time-outs leave room for a busy machine.
LIMITS = "{max_speed: 0.5, max_yaw_rate: 0.5, max_joint_speed: 0.3, feedback_timeout: 1.5, heartbeat_timeout: 1.5}"
WHEELS = ["front_left_joint", "front_right_joint"]


@pytest.fixture
def experiment(rover, tmp_path):
    (tmp_path / "drive.yaml").write_text(
        f"format: 1\nrobot: {rover}\nduration: 200\nhardware: {LIMITS}\ncmd_vel: [{{t: 0.2, v: 0.4, w: 0.2}}]\n"
        "trajectories: [{joints: [forearm_joint], points: [{t: 30, positions: [2.4]}]}]"
    )
    return tmp_path / "drive.yaml"


def start_stand_in(ros, rover, *arguments, remap="none:=none"):
    """It never times out, so only a commanded stop stops it."""
    parameters = ["-p", "stand_in:=true", "-p", "command_timeout:=1000", "-r", remap]
    return ros.mm("sim", rover, "--engine", "mujoco", *arguments, "--ros-args", *parameters)


def start_heartbeat(ros):
    return ros.repeat(ros.node.create_publisher(Empty, "/heartbeat", 1), Empty())


def summary_in(folder):
    return json.loads((folder / "out/summary.json").read_text())


def test_playing_to_a_simulator_records_what_a_run_records(ros, experiment, engine, tmp_path):
    ros.mm("sim", experiment, "--engine", engine, "--ros-args", "-p", "play_commands:=false")
    assert ros.exit_status(ros.mm("play", experiment, "--set", "duration=2.5", "--out", "out", ready=None)) == 0
    run = mm.run(experiment, engine=engine, overrides={"duration": 2.5}, out=tmp_path / "run")
    played, summary = read_bag(tmp_path / "out/bag"), summary_in(tmp_path)
    assert read_bag(tmp_path / "run/bag").keys() - played.keys() <= {"/tf", "/tf_static"}  # which need tf2_msgs
    assert (summary["answered_by"], summary["status"], summary["engine"]["name"]) == ("simulated", "done", engine)
    last_moving = max(time for time, message in played["/cmd_vel"] if message.twist.linear.x)
    turning = [one.angular_velocity.z for time, one in played["/imu"] if last_moving - 5e8 < time < last_moving]
    assert np.mean(turning) == pytest.approx(run["angular_velocity"][-50:, 2].mean(), rel=0.03)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {path.name for path in (tmp_path / "run").iterdir()}


def test_an_armed_run_on_the_stand_in_ends_with_a_stop_and_validates(ros, rover, experiment, tmp_path):
    start_stand_in(ros, rover)
    start_heartbeat(ros)
    player = ros.mm("play", experiment, "--arm", "--set", "duration=3", "--out", "out", ready=None)
    assert ros.exit_status(player) == 0 and summary_in(tmp_path)["answered_by"] == "stand-in"
    commands = [message.twist.linear.x for _, message in read_bag(tmp_path / "out/bag")["/cmd_vel"]]
    assert max(commands) == 0.4 and commands[-1] == 0
    found = mm.validate(rover, recording=tmp_path / "out", engine="mujoco", out=tmp_path / "again/out")
    assert summary_in(tmp_path / "again")["validation"]["recording_is_simulated"]
    assert found.scores["forward_speed"]["simulation"]["median"] < 0.01 * 0.4


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "needs --arm"),
        (["--network"], "Add --arm"),
        (["--arm"], "no heartbeat"),
        (["--arm", "--set", "hardware="], "needs limits"),
    ],
)
def test_nothing_is_sent_without_arming_limits_and_a_heartbeat(ros, rover, experiment, tmp_path, arguments, said):
    start_stand_in(ros, rover)
    sent = ros.listen("/cmd_vel", TwistStamped, wait=False)
    player = ros.mm("play", experiment, *arguments, "--out", "out", "--ros-args", "-p", "wait:=3", ready=None)
    assert ros.exit_status(player) == 2 and said in player.said
    assert sent == [] and not (tmp_path / "out").exists()


def test_an_unarmed_player_refuses_a_simulator_that_shares_its_topics_with_a_robot(ros, rover, experiment):
    ros.mm("sim", rover, "--engine", "mujoco")
    ros.node.create_publisher(JointState, "/joint_states", 1)
    player = ros.mm("play", experiment, "--ros-args", "-p", "wait:=3", ready=None)
    assert ros.exit_status(player) == 2 and "not `mm sim` alone" in player.said


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("cmd_vel.0.v=-0.6", "cmd_vel[0]: asks for 0.6, but `hardware.max_speed` is 0.5"),
        ("cmd_vel.0.w=0.6", "hardware.max_yaw_rate"),
        ("joint_commands=[{t: 0, velocity: {forearm_joint: 0.4}}]", "hardware.max_joint_speed"),
        ("joint_commands=[{t: 0, effort: {forearm_joint: 1}}]", "cannot be limited"),
        # A cubic from rest to rest peaks at 1.5 times its mean speed: 1.5 x 2.4 / 10.
        ("trajectories.0.points.0.t=10", "needs a speed of 0.36"),
    ],
)
def test_commands_beyond_the_limits_are_refused_before_any_is_sent(ros, rover, experiment, setting, said):
    start_stand_in(ros, rover)
    start_heartbeat(ros)
    sent = ros.listen("/cmd_vel", TwistStamped, wait=False)
    player = ros.mm("play", experiment, "--arm", "--set", setting, ready=None)
    assert ros.exit_status(player) == 2 and said in player.said and sent == []


@pytest.mark.parametrize(
    ("trouble", "status", "said"),
    [
        ("heartbeat", 3, "no heartbeat"),
        ("feedback", 3, "no new joint_states"),
        ("overspeed", 3, "the robot reached"),
        ("nan", 3, "NaN"),
        ("stall", 3, "held up"),
        ("shared", 3, "shares joint_states"),
        ("error", 3, "File too large"),
        (signal.SIGINT, 130, ""),
        (signal.SIGTERM, 143, ""),
        (signal.SIGHUP, 129, ""),
    ],
)
def test_every_stop_condition_stops_the_stand_in(ros, rover, experiment, tmp_path, trouble, status, said):
    # False reports come from a second publisher, which beside a known simulator would be a cause of its own.
    remap = "mm_simulator:=unsaid" if trouble in ("overspeed", "nan") else "none:=none"
    robot, heartbeat = start_stand_in(ros, rover, remap=remap), start_heartbeat(ros)
    states = ros.listen("/joint_states", JointState, depth=1)
    player = ros.mm("play", experiment, "--arm", "--out", "out", ready="ARMED")
    ros.until(lambda: states and states[-1].velocity[0] > 2 and states[-1].velocity[-1] > 0.015)
    if trouble == "heartbeat":
        heartbeat.cancel()
    elif trouble == "feedback":
        robot.send_signal(signal.SIGSTOP)
        stops = ros.listen("/cmd_vel", TwistStamped)
        ros.until(lambda: stops and stops[-1].twist.linear.x == 0)
        robot.send_signal(signal.SIGCONT)
    elif trouble in ("overspeed", "nan"):
        false = JointState(name=WHEELS, velocity=[20.0 if trouble == "overspeed" else np.nan] * 2)
        false_reports = ros.repeat(ros.publisher("/joint_states", JointState), false, 0.01)
    elif trouble == "stall":
        player.send_signal(signal.SIGSTOP)
        stalled = seconds(states[-1])
        ros.until(lambda: seconds(states[-1]) > stalled + 2.5)
        player.send_signal(signal.SIGCONT)
    elif trouble == "shared":
        ros.node.create_publisher(JointState, "/joint_states", 1)
    elif trouble == "error":
        player.limit_file_size(20_000)
    else:
        player.send_signal(trouble)
    assert ros.exit_status(player) == status and said in player.said and "Traceback" not in player.said
    if trouble in ("overspeed", "nan"):
        false_reports.cancel()
    states.clear()
    ros.until(lambda: states and len(states[-1].name) > 2 and np.abs(states[-1].velocity).max() < 0.002)
    if trouble != "error":
        assert summary_in(tmp_path)["status"] == ("failed" if said else "interrupted")
        assert read_bag(tmp_path / "out/bag")["/cmd_vel"][-1][1].twist.linear.x == 0


def test_a_robot_that_listens_for_plain_twist_gets_that_even_beside_a_twin(ros, rover, experiment):
    start_stand_in(ros, rover, remap="cmd_vel:=unused")
    start_heartbeat(ros)
    ros.mm("twin", rover, "--engine", "mujoco")
    sent = ros.listen("/cmd_vel", Twist, wait=False)
    assert ros.exit_status(ros.mm("play", experiment, "--arm", "--set", "duration=1", ready=None)) == 0
    assert {message.linear.x for message in sent} == {0, 0.4}


def test_an_unarmed_player_refuses_any_other_listener(ros, rover, experiment):
    ros.mm("sim", rover, "--engine", "mujoco")
    sent = ros.listen("/joint_trajectory", JointTrajectory, wait=False)
    player = ros.mm("play", experiment, "--ros-args", "-p", "wait:=3", ready=None)
    assert ros.exit_status(player) == 2 and "outsider listens" in player.said and sent == []


@pytest.mark.parametrize("trouble", ["silent arm", "released button"])
def test_a_stop_never_asks_the_arm_for_more_than_its_limit(ros, rover, experiment, trouble):
    start_stand_in(ros, rover, remap="joint_states:=true_states")
    relay, button = ros.node.create_publisher(JointState, "/joint_states", 10), Bool(data=True)
    ros.repeat(ros.node.create_publisher(Bool, "/heartbeat", 1), button)
    speeds, passed = [], [6]

    def pass_on(states):
        speeds.append(states.velocity[-1])
        names, positions, velocities = (one[: passed[0]] for one in (states.name, states.position, states.velocity))
        relay.publish(JointState(header=states.header, name=names, position=positions, velocity=velocities))

    ros.node.create_subscription(JointState, "/true_states", pass_on, 10)
    player = ros.mm("play", experiment, "--arm", "--set", "trajectories.0.points.0.t=12.5", ready="ARMED")
    ros.until(lambda: speeds[-1] > 0.1)
    if trouble == "silent arm":
        passed[0] = 4
    else:
        button.data = False
    assert ros.exit_status(player) == 3 and ("forearm_joint" if passed[0] == 4 else "button") in player.said
    ros.until(lambda: abs(speeds[-1]) < 0.002)
    assert np.abs(speeds).max() < 0.3


def test_a_joint_under_a_speed_command_is_stopped_before_the_end_of_its_travel(ros, rover, experiment):
    start_stand_in(ros, rover, "--set", "initial.joints.forearm_joint=2")
    start_heartbeat(ros)
    states = ros.listen("/joint_states", JointState, depth=1)
    commands = ["--set", "trajectories=[]", "--set", "joint_commands=[{t: 0, velocity: {forearm_joint: 0.2}}]"]
    player = ros.mm("play", experiment, "--arm", *commands, ready=None)
    assert ros.exit_status(player) == 3 and "end of its travel" in player.said
    assert 2.3 < states[-1].position[-1] < 2.5


@pytest.mark.parametrize("friction", [0.7, 0.1])
def test_the_twins_residual_shows_a_changed_friction(ros, rover, friction):
    turn = {"duration": 5, "cmd_vel": [{"t": 0, "v": 0.8, "w": 1.2}], "initial.joints.forearm_joint": 1}
    modelled, actual = (
        mm.run(rover, engine="mujoco", overrides=turn | {"ground.friction": one})["angular_velocity"][-100:, 2].mean()
        for one in (0.7, friction)
    )
    start_stand_in(ros, rover, "--set", f"ground.friction={friction}", "--set", "initial.joints.forearm_joint=1")
    ros.mm(
        "twin",
        rover,
        "--engine",
        "mujoco",
        "--set",
        "tolerances.yaw_rate.rms=0.03",
        "--ros-args",
        "-p",
        "command_timeout:=1000",
    )
    residuals, joints = (
        ros.listen("/twin/residual/twist", TwistStamped),
        ros.listen("/twin/residual/joint_states", JointState, depth=1),
    )
    odometry, diagnostics = ros.listen("/twin/odom", Odometry, depth=1), ros.listen("/diagnostics", DiagnosticArray)
    publisher = ros.publisher("/cmd_vel", TwistStamped)
    ros.until(lambda: publisher.get_subscription_count() == 2)
    ros.repeat(publisher, twist(0.8, 1.2))
    began = seconds(ros.until(lambda: odometry and odometry[-1].twist.twist.linear.x > 0.1 and odometry[-1]))
    ros.until(lambda: residuals and seconds(residuals[-1]) > began + 6)

    assert (abs(modelled - actual) > 0.06) == (friction != 0.7)
    assert np.mean([one.twist.angular.z for one in residuals[-50:]]) == pytest.approx(modelled - actual, abs=0.02)
    assert joints[-1].position[-1] == pytest.approx(0, abs=0.01)
    levels = [one.level for array in diagnostics for one in array.status if one.name == "/mm_twin: yaw_rate"]
    assert levels[-1] == (DiagnosticStatus.OK if friction == 0.7 else DiagnosticStatus.WARN)
    published = {topic for topic, _ in ros.node.get_publisher_names_and_types_by_node("mm_twin", "/")}
    assert {one for one in published if not one.startswith("/twin/")} == {
        "/diagnostics",
        "/rosout",
        "/parameter_events",
    }
    assert not published & {"/twin/cmd_vel", "/twin/clock"}


def test_the_twin_refuses_to_publish_on_the_robots_topics(ros, rover):
    twin = ros.mm(
        "twin", rover, "--engine", "mujoco", "--ros-args", "-r", "twin/joint_states:=joint_commands", ready=None
    )
    assert ros.exit_status(twin) == 2 and "the robot would hear" in twin.said
