import json

import numpy as np
import pytest

import mm_experiments as mm

RADIUS, TRACK = 0.16, 0.56  # the example rover's
MAPPING = "inputs: {left: l, right: r}, outputs: {yaw_rate: gyro}"


@pytest.fixture
def make(examples, tmp_path):
    """Writes a recording's columns, and an experiment that maps them."""

    def write(columns, mapping=MAPPING, rest=""):
        rows = np.column_stack(np.broadcast_arrays(*columns.values()))
        np.savetxt(tmp_path / "log.csv", rows, "%.17g", ",", header=",".join(columns), comments="")
        robot = examples / "rover/rover.robot.yaml"
        (tmp_path / "it.yaml").write_text(f"format: 1\nrobot: {robot}\nrecording: {{path: log.csv, {mapping}}}\n{rest}")
        return tmp_path / "it.yaml"

    return write


def weaving():
    """Recorded by a robot that turns at exactly 0.6 of what ideal kinematics says."""
    time = np.arange(0, 9, 0.05)
    left, right = 3 * np.sin(time), 2 * np.sin(1.7 * time)
    return {"time": time, "l": left, "r": right, "gyro": 0.6 * RADIUS * (right - left) / TRACK}


def test_errors_are_those_of_a_hand_calculation(make, engine):
    # The robot stands still, so each error is minus the gyro's reading.
    columns = {"time": [5, 5.1, 5.2, 5.3, 5.4], "l": 0, "r": 0, "gyro": [1, -3, 99, 2, 4], "ok": [1, 1, 0, 1, 1]}
    found = mm.validate(make(columns, MAPPING + ", scored_where: ok"), engine=engine)
    expected = {"rms": np.sqrt(30 / 4), "bias": -1, "worst": 4, "median": 2.5}
    assert found.scores["yaw_rate"]["simulation"] == pytest.approx(expected, abs=1e-6)
    assert found.times["yaw_rate"] == pytest.approx([0, 0.1, 0.3, 0.4])


def test_fitted_kinematics_recovers_the_track_and_ideal_kinematics_misses_by_the_rest(make, mujoco):
    columns = weaving()
    scores = mm.validate(make(columns), engine=mujoco).scores["yaw_rate"]
    assert scores["fitted_kinematics"]["worst"] < 1e-9
    assert scores["ideal_kinematics"]["rms"] == pytest.approx(np.sqrt(np.mean((columns["gyro"] * 0.4 / 0.6) ** 2)))


@pytest.mark.parametrize("share", [0.6666, 0])
def test_kinematics_is_never_scored_on_what_it_was_fitted_to(make, mujoco, share):
    columns = weaving()
    late = columns["time"] > 5.99
    columns["gyro"][late] *= 1.5
    # Fitted to the first two thirds alone, it is exact there, and so misses a third of each later reading.
    found = mm.validate(make(columns, f"{MAPPING}, fit_share: {share}"), engine=mujoco)
    assert found.scores["yaw_rate"]["samples"] == (60 if share else 180)
    assert found.scores["yaw_rate"]["fitted_kinematics"]["worst"] == pytest.approx(
        np.abs(columns["gyro"][late]).max() / 3
    )


def test_only_the_inputs_reach_the_simulation(make, mujoco, tmp_path):
    mapping = MAPPING + ", pose: {x: x, y: x, yaw: x, window: n}, scored_where: n"
    for name, factor in (("a", 1), ("b", -7)):
        columns = weaving()
        columns |= {
            "gyro": factor * columns["gyro"],
            "x": factor * columns["l"],
            "n": columns["time"] * factor // 9 + 2,
        }
        mm.validate(make(columns, mapping), out=tmp_path / name, engine=mujoco)
    assert (tmp_path / "a/bag/bag.mcap").read_bytes() == (tmp_path / "b/bag/bag.mcap").read_bytes()


@pytest.mark.parametrize("windowed", [False, True])
def test_pose_error_is_taken_over_each_window_from_its_own_start(make, mujoco, windowed):
    # The robot is recorded on a circle, through yaw = pi, while its wheels stand still.
    time = np.arange(0, 8, 0.05)
    yaw = 0.5 * (time % 2 if windowed else time + 4)
    columns = {"time": time, "l": 0, "r": 0, "x": 3 * np.sin(yaw), "y": -3 * np.cos(yaw), "n": time // 2}
    columns["a"] = np.angle(np.exp(1j * yaw))
    mapping = f"inputs: {{left: l, right: r}}, pose: {{x: x, y: y, yaw: a{', window: n' * windowed}}}"
    scores = mm.validate(make(columns, mapping), engine=mujoco).scores
    turn = 0.5 * (1.95 if windowed else 2)
    assert scores["pose_yaw"]["simulation"]["bias"] == pytest.approx(-turn, abs=1e-6)
    assert scores["pose_position"]["simulation"]["worst"] == pytest.approx(6 * np.sin(turn / 2), abs=1e-6)


@pytest.mark.parametrize("inputs", ["{v: v, w: w}", "{cmd_left: l, cmd_right: r}"])
def test_commands_in_a_csv_drive_the_robot_as_an_experiment_does(make, examples, mujoco, inputs):
    commands = {"duration": 3, "cmd_vel": [{"t": 0.5, "v": 0.4, "w": 0.6}, {"t": 2, "v": -0.2, "w": 0}]}
    run = mm.run(examples / "rover/rover.robot.yaml", engine=mujoco, overrides=commands)
    v, _, w = run["cmd_vel"].T
    wheels = {"l": (v - w * TRACK / 2) / RADIUS, "r": (v + w * TRACK / 2) / RADIUS}
    columns = {
        "ms": 1.7e9 + 1000 * run["time"],
        "v": v,
        "w": w,
        **wheels,
        "deg": np.degrees(run["angular_velocity"][:, 2]),
    }
    mapping = f"time: ms, inputs: {inputs}, outputs: {{yaw_rate: deg}}, scale: {{ms: 0.001, deg: {np.pi / 180}}}"
    scores = mm.validate(make(columns, mapping), engine=mujoco).scores["yaw_rate"]
    assert scores["simulation"]["worst"] < 1e-6
    assert scores["ideal_kinematics"]["bias"] == pytest.approx(np.mean(w - run["angular_velocity"][:, 2]))


@pytest.mark.parametrize(("limit", "status", "word"), [(0.11, 0, "Met"), (0.09, 1, "MISSED")])
def test_tolerances_decide_the_exit_status(make, command, tmp_path, limit, status, word):
    file = make(
        {"time": [0, 0.1, 0.2], "l": 0, "r": 0, "gyro": 0.1}, rest=f"tolerances: {{yaw_rate: {{bias: {limit}}}}}"
    )
    done = command("validate", file, "--out", "out", "--engine", "mujoco")
    assert done.returncode == status and f"{word}: yaw_rate" in done.stdout
    assert json.loads((tmp_path / "out/summary.json").read_text())["validation"]["passed"] is not bool(status)
    assert command("validate", "out/inputs/experiment.yaml", "--engine", "mujoco").returncode == status


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("time;l;r;gyro\r\n0;0;0;0,5\r\n0,1;0;0;1,5\r\n", "utf-8-sig"),
        ("time\tl\tr\tgyro\n0\t0\t0\t0.5\n0.1\t0\t0\t1.5\n\n", "utf-16"),
        ('# a note\n"time", "l", "r", "gyro",\n0, 0, 0, 0.5,\n0.05, 0, 0, ,\n0.1, 0, 0, 1.5,\n0.2, 0', "utf-8"),
        ("Run 4, on time\n\nTime,L,R,Gyro\n0,0,0,0.5\n0.1,0,0,1.5", "cp1252"),
        ("# time is in s\n# time,l,r,gyro\n0,0,0,0.5\n# paused\n0.1,0,0,1.5", "ascii"),
        ("time l r gyro\n0  0 0 0.5\n0.1 0 0 1.5", "ascii"),
    ],
)
def test_files_are_read_as_loggers_and_spreadsheets_save_them(make, mujoco, tmp_path, text, encoding):
    (tmp_path / "other.csv").write_bytes(text.encode(encoding))
    found = mm.validate(make(weaving()), recording=tmp_path / "other.csv", engine=mujoco)
    assert found.measured["yaw_rate"].tolist() == [0.5, 1.5]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("time,l,r,giro\n0,0,0,0\n1,0,0,0", r'recording\.outputs\.yaw_rate: .*Did you mean "giro"'),
        ("time,l,r,gyro\n0,0,0,0\n1,nan,0,0", r'other\.csv:3: column "l": is empty or NaN'),
        ("time,l,r,gyro\n0,0,0,0\n1,0,fast,0", r'other\.csv:3: column "r": is "fast"'),
        ("time,l,r,gyro\n0,0,0,0\n2,0,0,0\n1,0,0,0", r'other\.csv:4: column "time": is 1, but must be later'),
        ("time,l,r,gyro\n0,0,0,0\n1,0,0\n2,0,0,0", r"other\.csv:3: has 3 values"),
        ("time,l,r,gyro\n0,0,0,0\n50,0,0,0", r"scale: \{time: 0\.001\}"),
        ("time,l,r,gyro\n0,0,0,\n1,0,0,", 'column "gyro" has no numbers'),
        ("time,l,r,gyro\n0,0,0,0\n#REF!,0,0,0\n2,0,0,0", 'is "#REF!"'),
        ("time,l,r,gyro\n0,0,0,0\n1e9,0,0,0\n1000000001,0,0,0\n1000000002,0,0,0", r"other\.csv:3: .*jumps ahead"),
        ("time,l,r,gyro", "at least two lines"),
    ],
)
def test_a_bad_recording_is_refused_with_its_line(make, tmp_path, rows, said):
    (tmp_path / "other.csv").write_text(rows)
    with pytest.raises(mm.InputError, match=said):
        mm.validate(make(weaving()), recording=tmp_path / "other.csv")


def test_a_tolerance_on_something_that_is_not_compared_cannot_pass_unseen(make):
    with pytest.raises(mm.InputError, match=r"tolerances\.pose_yaw: unknown scored output"):
        mm.validate(make(weaving(), rest="tolerances: {pose_yaw: {rms: 1}}"))
