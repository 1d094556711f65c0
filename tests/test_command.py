import json
import signal
import subprocess
import sys
import time

import pytest

from bags import read_bag

SHORT = ("--engine", "mujoco", "--set", "duration=0.2")


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text())


def test_the_demo_drives_turns_and_swings_the_arm_in_gazebo(command, gazebo, tmp_path):
    done = command("demo")
    assert done.returncode == 0, done.stderr
    assert "gazebo" in done.stdout and "warning" not in done.stderr
    summary = summary_in(tmp_path / "results/demo")
    # The commands add up to 4.5 m, and to 2.28 rad, of which skidding loses some.
    assert summary["distance"] > 4 and 1.14 < summary["turned"] < 2.28
    states = read_bag(tmp_path / "results/demo/bag")["/joint_states"][-1][1]
    assert states.position[states.name.index("turret_joint")] == pytest.approx(-1.57, abs=0.01)


def test_without_out_each_run_gets_a_new_folder(command, mujoco, tmp_path):
    assert [command("demo", *SHORT).returncode for _ in range(2)] == [0, 0]
    assert sorted(path.name for path in (tmp_path / "results").iterdir()) == ["demo", "demo-2"]


def test_results_are_replaced_only_when_asked_and_only_by_a_run_that_starts(command, mujoco, tmp_path):
    command("run", "mr1", *SHORT, "--out", "out")
    (tmp_path / "out/inputs/notes.txt").write_text("mine")
    refused = command("run", "demo", *SHORT, "--out", "out")
    assert refused.returncode == 2 and "--overwrite" in refused.stderr
    assert command("run", "demo", *SHORT, "--set", "step=-1", "--out", "out", "--overwrite").returncode == 2
    assert summary_in(tmp_path / "out")["experiment"] == "mr1.robot"
    assert command("run", "demo", *SHORT, "--out", "out", "--overwrite").returncode == 0
    assert summary_in(tmp_path / "out")["experiment"] == "demo"
    assert (tmp_path / "out/inputs/notes.txt").read_text() == "mine"


def test_overwrite_spares_a_bag_that_mm_did_not_write(command, mujoco, tmp_path):
    (tmp_path / "out/bag").mkdir(parents=True)
    (tmp_path / "out/bag/field_0.db3").write_text("a day's work")
    assert command("demo", *SHORT, "--out", "out", "--overwrite").returncode == 2
    assert (tmp_path / "out/bag/field_0.db3").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "demoo"], 'Did you mean "demo"'),
        (["run", "none.yaml"], "none.yaml: does not exist"),
        (["run", "mr1"], "duration: is missing"),
        (["demo", "--engine", "bullet"], 'unknown engine "bullet"'),
        (["demo", "--set", "duration"], "must be key.path=value"),
        (["demo", "--set", "duration=[1"], "broken YAML"),
        (["demo", "--set", "tire.friction=0.5"], 'Set "robot.tire.friction"'),
        (["demo", "--set", "robot.tire.friction=-1"], "tire.friction (as overridden): is -1"),
        (["demo", "--engine", "mujoco", "--out", "/proc/none"], "cannot be written"),
        (["validate", "demo"], "--recording"),
    ],
)
def test_a_bad_argument_gives_status_2_and_one_line(command, tmp_path, arguments, said):
    done = command(*arguments)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert said in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_diverging_run_gives_status_3_and_keeps_what_it_recorded(command, engine, tmp_path):
    push = "loads=[{link: tip, force: [0, 0, 1.0e+12], start: 0.5}]"
    done = command("demo", "--engine", engine, "--set", push, "--out", "out")
    assert done.returncode == 3
    assert "failed at 0.5 s" in done.stderr and "force on link" in done.stderr and "Traceback" not in done.stderr
    assert summary_in(tmp_path / "out")["failure"]["time"] == pytest.approx(0.5)
    assert len(read_bag(tmp_path / "out/bag")["/odom"]) == 51
    assert "failed at 0.5 s" in (tmp_path / "out/report.html").read_text()


def start_endless_run(engine, out):
    """Returns once the bag holds a chunk."""
    arguments = ["demo", "--engine", engine, "--set", "duration=1e6", "--out", str(out)]
    process = subprocess.Popen([sys.executable, "-m", "mm_experiments", *arguments], stderr=subprocess.PIPE, text=True)
    file = out / "bag/bag.mcap"
    while process.poll() is None and not (file.exists() and file.stat().st_size > 100_000):
        time.sleep(0.02)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_a_whole_bag_and_says_so(engine, tmp_path, number):
    process = start_endless_run(engine, tmp_path)
    process.send_signal(number)
    said = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    assert "interrupted at" in said and "Traceback" not in said
    summary = summary_in(tmp_path)
    assert summary["status"] == "interrupted"
    assert read_bag(tmp_path / "bag")["/odom"][-1][0] / 1e9 == pytest.approx(summary["duration"], abs=0.01)


def test_the_bag_of_a_killed_run_can_still_be_validated_against(command, mujoco, tmp_path):
    process = start_endless_run(mujoco, tmp_path / "killed")
    process.kill()
    process.communicate()
    done = command(
        "validate", "mr1", "--recording", "killed", "--engine", mujoco, "--set", "tolerances.yaw_rate.worst=1e-9"
    )
    assert done.returncode == 0, done.stderr
    assert "was not closed" in done.stderr


def test_doctor_tries_the_engine(command, engine):
    done = command("doctor", "--engine", engine)
    assert done.returncode == 0
    assert [line.split()[0] for line in done.stdout.splitlines() if line.split()[1:2] == [engine]] == ["ok"]


def test_help_does_not_wait_for_numpy():
    words = [sys.executable, "-X", "importtime", "-m", "mm_experiments", "--help"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert "validate" in done.stdout and "typer" in done.stderr and "numpy" not in done.stderr
