"""Writes a run's samples to a rosbag2 bag in MCAP."""

from pathlib import Path

import numpy as np
from rosbags import interfaces
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from mm_dynamics.resolve import Setup
from mm_dynamics.scenario import Scenario
from mm_dynamics.simulation import Samples
from mm_experiments.bag.events import LATCHED, events
from mm_experiments.bag.messages import BILLION, Template, serialize, typestore
from mm_experiments.bag.topics import sampled_topics

_FORMAT = "1"
_UNSET = interfaces.QosTime(0, 0)
_KEPT_FOR_LATECOMERS = interfaces.Qos(
    history=interfaces.QosHistory.KEEP_LAST,
    depth=1,
    reliability=interfaces.QosReliability.RELIABLE,
    durability=interfaces.QosDurability.TRANSIENT_LOCAL,
    deadline=_UNSET,
    lifespan=_UNSET,
    liveliness=interfaces.QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=_UNSET,
    avoid_ros_namespace_conventions=False,
)


class BagWriter:
    def __init__(self, path: Path, setup: Setup, scenario: Scenario) -> None:
        # Version 9 is Jazzy's.
        self._writer = Writer(path, version=9, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.set_custom_data("mm_format", _FORMAT)
        self._writer.set_custom_data("source", "simulated")
        self._writer.open()
        self._connections: dict[str, interfaces.Connection] = {}
        # Where only joint commands drive the wheels, a stream of zeros on /cmd_vel would be untrue.
        commanded = setup.config["joint_commands"][:, 1]
        bypassed = not len(setup.config["cmd_vel"]) and any(one.joint in commanded for one in setup.robot.driven_wheels)
        self._topics = [topic for topic in sampled_topics(setup.robot) if not (bypassed and topic.name == "/cmd_vel")]
        self._templates: list[Template] = []
        self._events = events(setup.robot, scenario)
        self._next_event = next(self._events, None)

    def add(self, samples: Samples) -> None:
        stamps = np.rint(samples["time"] * BILLION).astype(np.int64)
        tables = [topic.values(samples) for topic in self._topics]
        self._templates = self._templates or [
            Template(topic.kind, table.shape[1], topic.fields)
            for topic, table in zip(self._topics, tables, strict=True)
        ]
        messages = [template.fill(stamps, table) for template, table in zip(self._templates, tables, strict=True)]
        connections = [self._connection(topic.name, topic.kind) for topic in self._topics]
        write = self._writer.write
        for stamp, *instant in zip(stamps.tolist(), *messages, strict=True):
            while (event := self._next_event) and event.nanoseconds <= stamp:
                write(self._connection(event.topic, event.kind), event.nanoseconds, serialize(event.kind, event.fields))
                self._next_event = next(self._events, None)
            for connection, message in zip(connections, instant, strict=True):
                write(connection, stamp, message)

    def close(self) -> None:
        self._writer.close()

    def _connection(self, topic: str, kind: str) -> interfaces.Connection:
        if topic not in self._connections:
            profiles = [_KEPT_FOR_LATECOMERS] if topic in LATCHED else []
            added = self._writer.add_connection(topic, kind, typestore=typestore(), offered_qos_profiles=profiles)
            self._connections[topic] = added
        return self._connections[topic]
