"""Reads and writes bags with rosbags alone, so that tests do not check mm's bag code against itself."""

from collections import defaultdict

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)


def read_bag(path):
    """By topic, pairs of the time in ns and the message."""
    topics = defaultdict(list)
    with AnyReader([path]) as reader:
        for connection, time, data in reader.messages():
            topics[connection.topic].append((time, reader.deserialize(data, connection.msgtype)))
    return dict(topics)


def write_bag(path, topics):
    """In SQLite, as ROS 2 did before Iron."""
    with Writer(path, version=8) as writer:
        for topic, pairs in topics.items():
            kind = pairs[0][1].__msgtype__
            connection = writer.add_connection(topic, kind, typestore=STORE)
            for time, message in pairs:
                writer.write(connection, time, STORE.serialize_cdr(message, kind))
    return path


def numbers(vector):
    return np.array([getattr(vector, axis) for axis in "xyzw" if hasattr(vector, axis)])


def stamp_of(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
