"""Brings a description's lidars, cameras and GNSS receivers from Gazebo to ROS."""

import re
from array import array
from collections.abc import Callable, Mapping
from typing import Any

from mm_description.errors import InputError
from mm_description.robot import Robot
from mm_dynamics.engine import Engine
from mm_experiments.bag.messages import BILLION
from mm_experiments.live.session import Session, message_class
from mm_gazebo.engine import Gazebo
from mm_gazebo.scenery import Scenery, Source, can_render
from mm_gazebo.sensors import Sensor, find_sensors

Fields = dict[str, Any]

_DEPTH = 5  # messages, as each may be megabytes
_ENCODINGS = {
    "L_INT8": "mono8",
    "L_INT16": "mono16",
    "RGB_INT8": "rgb8",
    "R_FLOAT32": "32FC1",
    **{f"BAYER_{order}8": f"bayer_{order.lower()}8" for order in ("RGGB", "BGGR", "GBRG", "GRBG")},
}


class Sensors:
    """Make it before the engine starts. It also keeps Gazebo's window, which needs the same visuals."""

    def __init__(self, session: Session, engine: Engine, robots: Mapping[str, Robot], window: bool) -> None:
        self._session, self._window = session, window
        self._gazebo = engine if isinstance(engine, Gazebo) else None
        self._outlets: dict[str, tuple[Source, Any]] = {}
        if window and not self._gazebo:
            raise InputError("--gui opens Gazebo's window. Use --engine gazebo, or watch in RViz.")
        sensors = {name: self._working(robot) for name, robot in robots.items()}
        if self._gazebo and (window or any(sensors.values())):
            self._gazebo.scenery = Scenery(sensors, window)
            for source in self._gazebo.scenery.sources:
                self._connect(source)

    def _working(self, robot: Robot) -> list[Sensor]:
        sensors, warnings = find_sensors(robot)
        if not self._gazebo:
            absent, cause = sensors, "only Gazebo simulates them. Use --engine gazebo"
        else:
            absent = [sensor for sensor in sensors if sensor.renders and not can_render()]
            cause = "EGL has no device to render on. Install a GPU's driver or Mesa's, as with apt install libegl-mesa0"
        if absent:
            warnings.append(f"The sensors {', '.join(sensor.name for sensor in absent)} are absent, as {cause}.")
        for warning in warnings:
            self._session.log.warning(warning)
        return [sensor for sensor in sensors if all(sensor is not one for one in absent)]

    def _connect(self, source: Source) -> None:
        """A topic goes under the robot's namespace even if it starts with a slash."""
        words = [
            re.sub(r"\W", "_", word, flags=re.ASCII) for word in f"{source.robot}/{source.stream.topic}".split("/")
        ]
        topic = "/".join("_" * word[0].isdigit() + word for word in words if word)
        if topic in self._outlets:
            advice = "Give each its own <topic>, and each camera's a folder, as in left/image."
            self._session.log.warning(f"Two sensors have the topic {topic}, and only the first is heard. {advice}")
            return
        kind = f"sensor_msgs/msg/{_CONVERSIONS[source.stream.content][0]}"
        self._outlets[topic] = source, self._session.publisher(topic, kind, depth=_DEPTH)

    def publish(self, time_zero: int) -> None:
        """What has arrived. `time_zero` is the stamp of the simulation's start [ns]."""
        for source, publisher in self._outlets.values():
            for data in source.take(wanted=publisher.get_subscription_count() > 0):
                message = publisher.msg_type(**_CONVERSIONS[source.stream.content][1](data))
                header, stamp = message.header, data["header"]["stamp"]
                nanoseconds = time_zero + stamp["sec"] * BILLION + stamp["nsec"]
                header.stamp.sec, header.stamp.nanosec = divmod(nanoseconds, BILLION)
                header.frame_id = source.stream.frame
                publisher.publish(message)

    def idle(self) -> None:
        """Call it while paused, as the server answers a window only between its updates."""
        if self._window and self._gazebo:
            self._gazebo.runner.idle()

    def close(self) -> None:
        if self._gazebo and self._gazebo.scenery:
            self._gazebo.scenery.close()
            self._gazebo.runner = None  # Its renderer's thread must end before the libraries are unloaded.


def _scan(data: Fields) -> Fields:
    same = {key: data[key] for key in ("angle_min", "angle_max", "range_min", "range_max")}
    lists = {key: array("f", data[key]) for key in ("ranges", "intensities")}
    return {**same, **lists, "angle_increment": data["angle_step"]}


def _points(data: Fields) -> Fields:
    field = message_class("sensor_msgs/msg/PointField")
    fields = [
        field(name=one["name"].decode(), offset=one["offset"], datatype=getattr(field, one["datatype"]), count=1)
        for one in data["field"]
    ]
    same = {key: data[key] for key in ("height", "width", "is_bigendian", "point_step", "row_step", "is_dense")}
    return {**same, "fields": fields, "data": array("B", data["data"])}


def _image(data: Fields) -> Fields:
    shape = {"height": data["height"], "width": data["width"], "step": len(data["data"]) // data["height"]}
    return {**shape, "encoding": _ENCODINGS[data["pixel_format_type"]], "data": array("B", data["data"])}


def _camera_info(data: Fields) -> Fields:
    lens = {"distortion_model": "plumb_bob", "d": data["distortion"]["k"], "k": data["intrinsics"]["k"]}
    view = {"r": data["rectification_matrix"], "p": data["projection"]["p"]}
    return {"height": data["height"], "width": data["width"], **lens, **view}


def _fix(data: Fields) -> Fields:
    status = message_class("sensor_msgs/msg/NavSatStatus")
    place = {"latitude": data["latitude_deg"], "longitude": data["longitude_deg"], "altitude": data["altitude"]}
    return {**place, "status": status(status=status.STATUS_FIX, service=status.SERVICE_GPS)}


_CONVERSIONS: dict[str, tuple[str, Callable[[Fields], Fields]]] = {
    "scan": ("LaserScan", _scan),
    "points": ("PointCloud2", _points),
    "image": ("Image", _image),
    "camera_info": ("CameraInfo", _camera_info),
    "fix": ("NavSatFix", _fix),
}
