"""The Xacro macro, in a plain `gz sim` that knows nothing else of mm."""

import json
import math
import os
import re
import subprocess
import uuid
from contextlib import contextmanager

import numpy as np
import pytest
from rovers import G, Rover

from mm_description import urdf

ROVER = Rover()
FLOOR = 0.3  # the height of the user's ground
SPEED, YAW_RATE = 0.5, 0.6
GAIN = 3.0  # N m s/rad
DIFF_DRIVE = f"""
<plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
  <left_joint>port_0</left_joint><left_joint>port_1</left_joint>
  <right_joint>starboard_0</right_joint><right_joint>starboard_1</right_joint>
  <wheel_separation>{ROVER.track}</wheel_separation><wheel_radius>{ROVER.radius}</wheel_radius><topic>cmd_vel</topic>
</plugin>"""


def spinning(rover, speed, gain=None):
    """By a velocity command, or by an effort of `gain` times the error."""
    loop = f"<use_force_commands>true</use_force_commands><p_gain>{gain}</p_gain><i_gain>0</i_gain>" if gain else ""
    return "".join(
        '<plugin filename="gz-sim-joint-controller-system" name="gz::sim::systems::JointController">'
        f"<joint_name>{name}</joint_name><initial_velocity>{sign * speed / rover.radius}</initial_velocity>"
        f"{loop}</plugin>"
        for name, sign in zip(rover.hubs, rover.signs, strict=True)
    )


def described(folder, rover, plugins="", **changes):
    """The rover's URDF with the macro added, expanded."""
    folder = folder / uuid.uuid4().hex
    folder.mkdir()
    tire = json.loads(rover.write(folder).read_text())["tire"] | {"joints": " ".join(rover.hubs)}
    parameters = " ".join(f'{key}="{value}"' for key, value in (tire | {"ground_height": FLOOR} | changes).items())
    added = f"""<xacro:include filename="$(find mm_description)/xacro/gazebo_tires.xacro"/>
        <xacro:mm_gazebo_tires {parameters}/><gazebo>{plugins}</gazebo>"""
    text = rover.but(parts=added).urdf().replace("<robot", '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"', 1)
    (folder / "rover.xacro").write_text(text)
    (folder / "rover.urdf").write_text(urdf.read(folder / "rover.xacro", {}, {}).text)
    return folder / "rover.urdf"


def meshed(path):
    """Makes each wheel's collision shape the mesh of an octahedron."""
    corners = "".join(f"v {x} {y} {z}\n" for x, y, z in ROVER.radius * np.vstack([np.eye(3), -np.eye(3)]))
    faces = "".join(f"f {x} {y} {z}\n" for x in (1, 4) for y in (2, 5) for z in (3, 6))
    path.with_suffix(".obj").write_text(corners + faces)
    path.write_text(re.sub("<cylinder[^>]*>", f'<mesh filename="{path.with_suffix(".obj")}"/>', path.read_text()))
    return path


def world(folder, models, step=0.001):
    """With Gazebo's default systems. The models stand in a row along y."""
    includes = "".join(
        f"<include><uri>{path}</uri><name>{name}</name><pose>0 {3 * row} {FLOOR + ROVER.radius} 0 0 0</pose></include>"
        for row, (name, path) in enumerate(models.items())
    )
    (folder / "world.sdf").write_text(f"""<sdf version="1.10"><world name="yard">
        <physics name="physics" type="dart"><max_step_size>{step}</max_step_size></physics><gravity>0 0 {-G}</gravity>
        <model name="floor"><static>true</static><pose>0 0 {FLOOR} 0 0 0</pose><link name="floor">
          <collision name="floor"><geometry><plane><normal>0 0 1</normal></plane></geometry></collision>
          <collision name="wall"><pose>1 6 0 0 0 0</pose>
            <geometry><box><size>0.2 2 2</size></box></geometry></collision>
        </link></model>{includes}</world></sdf>""")
    return folder / "world.sdf"


def private(folder):
    return os.environ | {"GZ_IP": "127.0.0.1", "GZ_PARTITION": uuid.uuid4().hex, "HOME": str(folder)}


@contextmanager
def running(words, environment, **options):
    # `timeout` ends a reader's wait too, should Gazebo fall silent.
    with subprocess.Popen(["timeout", "-k", "10", "120", *words], env=environment, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def poses(lines):
    """The time, and each model's x, y, z and yaw."""
    for message in map(json.loads, lines):
        stamp, found = message["header"]["stamp"], {}
        for pose in message["pose"]:
            z, w = (pose["orientation"].get(part, 0) for part in "zw")
            found[pose["name"]] = np.array([*(pose["position"].get(axis, 0) for axis in "xyz"), 2 * math.atan2(z, w)])
        yield int(stamp.get("sec", 0)) + stamp.get("nsec", 0) / 1e9, found
    pytest.fail("Gazebo stopped")


@pytest.fixture(scope="module")
def yard(gazebo, tmp_path_factory):
    """One run for all: each model's pose once it is steady, and that pose's rate. `late` comes and goes."""
    folder = tmp_path_factory.mktemp("yard")
    turned, light = ROVER.but(axes="turned"), ROVER.but(wheel_share=0.002)
    models = {
        "parked": meshed(described(folder, ROVER)),
        "rolling": described(folder, turned, spinning(turned, SPEED), rolling_radius=0.95 * ROVER.radius),
        "blocked": described(folder, ROVER, spinning(ROVER, SPEED), friction=0.3),
        "light": described(folder, light),
        "powered": described(folder, ROVER, spinning(ROVER, SPEED, GAIN)),
    }
    environment = private(folder)

    def gz(*words):
        subprocess.run(["gz", *words], env=environment, check=True, capture_output=True, timeout=60)

    def request(service, kind, text):
        types = ("--reqtype", f"gz.msgs.{kind}", "--reptype", "gz.msgs.Boolean")
        gz("service", "-s", f"/world/yard/{service}", *types, "--timeout", "30000", "--req", text)

    listen = ["gz", "topic", "--echo", "--json-output", "--topic", "/world/yard/dynamic_pose/info"]
    with (
        running(["gz", "sim", "-s", "-r", world(folder, models)], environment),
        running(listen, environment, stdout=subprocess.PIPE) as listener,
    ):
        stream = poses(listener.stdout)

        def first(condition):
            return next((time, found) for time, found in stream if condition(time, found))

        first(lambda time, _: time > 0)
        place = f"pose: {{position: {{y: -5, z: {FLOOR + ROVER.radius}}}}}"
        late = described(folder, ROVER, DIFF_DRIVE)
        request("create", "EntityFactory", f'sdf_filename: "{late}", name: "late", {place}')
        now, found = first(lambda _, found: "late" in found)
        twist = f"linear: {{x: {SPEED}}}, angular: {{z: {YAW_RATE}}}"
        # The command sends its message once, whether or not it has found the subscriber yet.
        while found["late"][0] < 0.01:
            gz("topic", "-t", "/cmd_vel", "-m", "gz.msgs.Twist", "-p", twist)
            now, found = first(lambda time, found, sent=now: found["late"][0] >= 0.01 or time > sent + 3)
        start, before = first(lambda time, _: time > max(now + 1, 2))
        end, after = first(lambda time, _: time > start + 0.5)
        request("remove", "Entity", 'name: "late", type: MODEL')
        gone, _ = first(lambda _, found: "late" not in found)
        _, last = first(lambda time, _: time > gone + 0.2)
        request("control", "WorldControl", "reset: {all: true}")
        first(lambda time, _: time < gone)
        _, again = first(lambda time, _: time > 0.7)
    rates = {name: (after[name] - before[name]) / (end - start) for name in after}
    return {"pose": after, "rate": rates, "after removal": last, "after reset": again}


@pytest.mark.parametrize("when", ["pose", "after removal", "after reset"])
def test_parked_model_deflects_each_tire_by_its_share_of_the_weight(yard, when):
    # Gazebo publishes a pose to the micrometre.
    assert FLOOR + ROVER.radius - yard[when]["parked"][2] == pytest.approx(ROVER.share / ROVER.stiffness, abs=3e-6)


def test_free_wheels_too_light_for_the_assumed_damping_stay_still(yard):
    assert yard["pose"]["light"] == pytest.approx([0, 9, FLOOR + ROVER.radius * (1 - ROVER.sag), 0], abs=3e-6)


def test_model_rolls_at_its_rolling_radius_whichever_way_its_axes_point(yard):
    # The joints' drive bears the rolling resistance, so the tires do not slip.
    assert yard["rate"]["rolling"] == pytest.approx([0.95 * SPEED, 0, 0, 0], abs=1e-4)


def test_effort_loops_lag_by_what_the_rolling_resistance_takes(yard):
    lag = ROVER.resistance * ROVER.share * ROVER.radius / GAIN
    assert yard["rate"]["powered"] == pytest.approx([SPEED - lag * ROVER.radius, 0, 0, 0], abs=1e-4)


def test_rims_stop_at_a_wall(yard):
    # The engine lets a contact sink in by about one step's travel.
    assert yard["pose"]["blocked"][0] == pytest.approx(0.9 - ROVER.wheelbase / 2 - ROVER.radius * 2 / 3, abs=2e-3)


def test_late_model_under_diff_drive_skids_as_the_full_plant_does(yard, gazebo):
    plant = ROVER.run(gazebo, 2.5, cmd_vel=[{"t": 0, "v": SPEED, "w": YAW_RATE}])["angular_velocity"][-1, 2]
    assert plant < 0.8 * YAW_RATE
    # 1 % leaves room for what remains of the servo loops' settling.
    assert yard["rate"]["late"][3] == pytest.approx(plant, rel=0.01)


def test_wrong_parameters_and_a_long_step_are_explained(gazebo, tmp_path):
    models = {
        "misnamed": described(tmp_path, ROVER, joints="port_0 prot_1"),
        "negative": described(tmp_path, ROVER, friction=-1),
        "flat": described(tmp_path, ROVER, vertical_stiffness=100),
        "stiff": described(tmp_path, ROVER, vertical_stiffness=1e7),
        "sound": described(tmp_path, ROVER),
    }
    words = ["gz", "sim", "-s", "-r", "--iterations", "5", world(tmp_path, models, step=0.002)]
    said = subprocess.run(words, env=private(tmp_path), capture_output=True, text=True, timeout=120).stderr
    said = re.sub(r"\x1b\[[\d;]*m", "", said)
    assert re.search(r'"misnamed" gets no tires: there is no turning joint "prot_1".*port_1', said)
    assert '"negative" gets no tires: friction is "-1"' in said
    assert '"flat" gets no tires: vertical_stiffness is 100' in said
    assert '"sound"' not in said
    advised = re.search(r'step of 0.002 s is too long for the tire on "\w+" of "stiff".*max_step_size to (\S+)', said)
    # The carcass spins a lone wheel at this angular frequency, which a step below 2 / frequency can follow.
    frequency = math.sqrt(1e7 * ROVER.radius**2 / ROVER.wheel_inertia)
    assert 0.5 / frequency < float(advised[1]) < 2 / frequency
