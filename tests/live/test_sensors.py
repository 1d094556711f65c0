"""A description's own sensors, from Gazebo to an outside node."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest

from physics.rovers import Rover, joint, link

pytest.importorskip("rclpy", reason="rclpy is not installed")

from outsider import seconds
from sensor_msgs.msg import CameraInfo, Image, LaserScan, NavSatFix, PointCloud2

import mm_experiments as mm
from mm_gazebo.scenery import can_render

ROVER = Rover()
MAST = (0.2, 0.1, 0.5)  # in the hull
HEIGHT = ROVER.radius * (1 - ROVER.sag) + MAST[2]
WALL = 2.0  # from the mast to the face of the other robot's board
VIEW = "<horizontal_fov>1</horizontal_fov><image><width>32</width><height>24</height></image>"
CLIP = "<clip><near>0.1</near><far>20</far></clip>"


def sensor(name, kind, inside="", on="mast"):
    rate = "<update_rate>10</update_rate>"
    return f'<gazebo reference="{on}"><sensor name="{name}" type="{kind}">{rate}{inside}</sensor></gazebo>'


def lidar(vertical=""):
    fan = "<horizontal><samples>41</samples><min_angle>-0.2</min_angle><max_angle>1.8</max_angle></horizontal>"
    return f"<lidar><scan>{fan}{vertical}</scan><range><min>0.1</min><max>10</max></range></lidar>"


def equipped(folder, *sensors):
    """The mast hangs on two fixed joints, whose turns cancel."""
    parts = link("foot") + joint("footing", "fixed", "hull", "foot", (0, 0, MAST[2]), (0, 0, math.pi / 2))
    parts += link("mast") + joint("masting", "fixed", "foot", "mast", (MAST[1], -MAST[0], 0), (0, 0, -math.pi / 2))
    folder.mkdir()
    return ROVER.but(parts=parts + "".join(sensors)).write(folder)


def board(folder):
    """A robot that carries a red board, 2 m wide and 0.2 m thick."""
    visual = '<geometry><box size="0.2 2 3"/></geometry><material name="red"><color rgba="1 0 0 1"/></material>'
    parts = f'<link name="board"><visual>{visual}</visual></link>' + joint("post", "fixed", "hull", "board")
    folder.mkdir()
    return ROVER.but(parts=parts).write(folder)


def before_and_after_a_reset(ros, heard):
    """The latest message of each topic. Rendering runs beside the physics, so they come a little after their step."""
    ros.until(lambda: ros.call("/mm_sim/step") and all(one and seconds(one[-1]) > 0.35 for one in heard.values()))
    yield {topic: messages[-1] for topic, messages in heard.items()}
    for service in ("reset", "step", "step", "step"):
        assert ros.call(f"/mm_sim/{service}").success
    ros.until(lambda: all(seconds(messages[-1]) < 0.35 for messages in heard.values()))
    yield {topic: messages[-1] for topic, messages in heard.items()}


def points(cloud):
    offsets = {field.name: field.offset for field in cloud.fields if field.datatype == field.FLOAT32}
    rows = np.frombuffer(cloud.data, np.uint8).reshape(cloud.height, cloud.width, cloud.point_step)
    return np.concatenate([rows[..., offsets[axis] : offsets[axis] + 4].copy().view("<f4") for axis in "xyz"], -1)


def test_lidars_and_cameras_see_the_ground_and_another_robot_also_after_a_reset(ros, gazebo, tmp_path):
    if not can_render():
        pytest.skip("EGL has no device: install Mesa's libEGL")
    downward = "<vertical><samples>4</samples><min_angle>-0.8</min_angle><max_angle>-0.5</max_angle></vertical>"
    seer = equipped(
        tmp_path / "seer",
        sensor("flat", "gpu_lidar", f"<topic>/scan</topic>{lidar()}"),
        sensor("dome", "gpu_lidar", f"<gz_frame_id>dome</gz_frame_id><pose>0 0 0.25 0 0 0</pose>{lidar(downward)}"),
        sensor(
            "eye", "camera", f"<topic>eye/raw</topic><camera>{VIEW}<optical_frame_id>lens</optical_frame_id></camera>"
        ),
        sensor("both", "rgbd_camera", f"<camera>{VIEW}{CLIP}</camera>"),
        sensor("deep", "depth_camera", f"<camera>{VIEW}{CLIP}</camera>"),
    )
    place = ("--set", f"b:initial.x={MAST[0] + WALL + 0.1}", "--set", f"b:initial.y={MAST[1]}")
    stepping = ("--paused", "--ros-args", "-p", "periods_per_step:=10")
    node = ros.mm("sim", f"a={seer}", f"b={board(tmp_path / 'board')}", *place, *stepping)
    kinds = {"scan": LaserScan, "dome/points": PointCloud2, "eye/raw": Image, "eye/camera_info": CameraInfo}
    kinds |= {"both/image": Image, "both/depth_image": Image, "both/points": PointCloud2, "deep/image": Image}
    heard = {topic: ros.listen(f"/a/{topic}", kind) for topic, kind in kinds.items()}

    for seen in before_and_after_a_reset(ros, heard):
        frames = {topic: message.header.frame_id for topic, message in seen.items()}
        assert frames == dict.fromkeys(kinds, "mast") | {
            "dome/points": "dome",
            "eye/raw": "lens",
            "eye/camera_info": "lens",
        }

        scan = seen["scan"]
        angles, ranges = scan.angle_min + scan.angle_increment * np.arange(41), np.array(scan.ranges)
        # A lidar's rays are read from a rendered cube, whose pixels are about a hundredth of a radian.
        assert ranges[angles < 0.42] == pytest.approx(WALL / np.cos(angles[angles < 0.42]), rel=0.01)
        assert np.isposinf(ranges[angles > 0.52]).all()
        assert points(seen["dome/points"])[..., 2] == pytest.approx(np.full((4, 41), -HEIGHT - 0.25), rel=0.02)

        focal = 16 / math.tan(0.5)
        assert seen["eye/camera_info"].k == pytest.approx([focal, 0, 16, 0, focal, 12, 0, 0, 1], rel=1e-4)
        for image in (seen["eye/raw"], seen["both/image"]):
            red, green, blue = np.frombuffer(image.data, np.uint8).reshape(24, image.step // 3, 3)[12, 16]
            assert image.encoding == "rgb8"
            assert red > 50 > 10 > max(green, blue)
        for image in (seen["deep/image"], seen["both/depth_image"]):
            assert image.encoding == "32FC1"
            assert np.frombuffer(image.data, "<f4").reshape(24, 32)[12, 16] == pytest.approx(WALL, abs=1e-3)
        assert points(seen["both/points"])[12, 16, 0] == pytest.approx(WALL, abs=1e-3)
    assert node.end() == 0


def test_each_robots_gnss_gives_the_metres_that_it_has_moved(ros, gazebo, tmp_path):
    robot, latitude, speed = equipped(tmp_path / "robot", sensor("gnss", "navsat", "<topic>fix</topic>")), 48.0, 0.5
    settings = {"ground.latitude_deg": latitude, "ground.longitude_deg": 11, "ground.altitude": 500}
    settings |= {"initial.yaw_deg": 90, "initial.y": 0, "b:initial.x": 30, "a:initial.speed": speed}
    sets = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    ros.mm("sim", f"a={robot}", f"b={robot}", *sets, "--speed", "inf", "--ros-args", "-r", "__ns:=/yard")
    a, b = (ros.listen(f"/yard/{name}/fix", NavSatFix) for name in "ab")
    ros.until(lambda: a and b and seconds(a[-1]) > 2)

    # WGS 84's radii of curvature, at this height.
    flattening = 1 / 298.257223563
    squared = flattening * (2 - flattening)
    shrink = 1 - squared * math.sin(math.radians(latitude)) ** 2
    meridian, across = 6378137 * (1 - squared) / shrink**1.5 + 500, 6378137 / shrink**0.5 + 500
    for fix, east, north in ((a[-1], -MAST[1], MAST[0] + speed * seconds(a[-1])), (b[-1], 30 - MAST[1], MAST[0])):
        assert (fix.header.frame_id, fix.status.status) == ("mast", 0)
        # The tires slip by 0.1 % as they take up the rolling resistance.
        assert math.radians(fix.latitude - latitude) * meridian == pytest.approx(north, rel=2e-3, abs=1e-3)
        parallel = across * math.cos(math.radians(latitude))
        assert math.radians(fix.longitude - 11) * parallel == pytest.approx(east, abs=1e-3)
        assert fix.altitude == pytest.approx(500 + HEIGHT, abs=1e-3)


def test_sensors_that_are_absent_are_named(ros, mujoco, tmp_path):
    sensors = (
        sensor("gnss", "gps"),
        sensor("sonar", "ray"),
        sensor("lost", "navsat", on="nowhere"),
        sensor("imu", "imu"),
    )
    said = ros.mm("sim", equipped(tmp_path / "robot", *sensors), "--engine", mujoco).said
    assert "The sensors gnss are absent, as only Gazebo simulates them" in said
    assert '"sonar" is left out, as its type "ray"' in said
    assert '"lost" is left out, as its <gazebo reference="nowhere"> names no link' in said
    assert '"imu"' not in said


def test_a_run_exports_the_sensors_where_their_links_put_them(mujoco, tmp_path):
    inside = f'<topic>scan</topic><pose degrees="true">0.1 0 0 0 0 60</pose>{lidar()}'
    robot = equipped(tmp_path / "robot", sensor("flat", "gpu_lidar", inside))
    mm.run(robot, engine=mujoco, overrides={"duration": 0.01}, out=tmp_path / "out")
    world = ElementTree.parse(tmp_path / "out/inputs/world.sdf").find("world")
    exported = world.find("model/link[@name='hull']/sensor")
    pose = [float(word) for word in exported.findtext("pose").split()]
    assert pose == pytest.approx([MAST[0] + 0.1, *MAST[1:], 0, 0, 0.5, math.sqrt(0.75)])
    assert (exported.findtext("topic"), exported.findtext("gz_frame_id")) == ("scan", "mast")
    assert world.find("plugin[@name='gz::sim::systems::Sensors']") is not None
