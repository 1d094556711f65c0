"""Reads chosen topics of any bag: rosbag2 in MCAP or SQLite, or ROS 1."""

import struct
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader

from mm_description.errors import InputError
from mm_experiments.bag.messages import typestore

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_RECORD_HEAD = struct.Struct("<BQ")
_FOOTER, _END_OF_DATA = 0x02, 0x0F


class Received(NamedTuple):
    topic: str
    nanoseconds: int
    message: Any


def is_bag(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".mcap", ".db3", ".bag") or path.name == "metadata.yaml"


def bag_in(path: Path) -> Path:
    """People also name a folder of results, or a bag's metadata."""
    return path.parent if path.name == "metadata.yaml" else path / "bag" if (path / "bag").is_dir() else path


class Bag:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.topics: list[str] = []
        self.warnings: list[str] = []
        self.simulated = False

    def read(self, kinds: Mapping[str, Sequence[str]]) -> Iterator[Received]:
        """`kinds` gives the types that each wanted topic may have."""
        try:
            with ExitStack() as stack:
                for part in self._parts(stack):
                    yield from self._read(stack.enter_context(AnyReader([part], default_typestore=typestore())), kinds)
        except InputError:
            raise
        except Exception as error:  # Damage surfaces as the error of whichever parser or decompressor meets it.
            cause = " ".join(str(error).split()).rstrip(".")[:200] or type(error).__name__
            raise InputError(f"{self.path}: cannot be read as a bag: {cause}. Check it with `ros2 bag info`.") from None

    def _read(self, reader: AnyReader, kinds: Mapping[str, Sequence[str]]) -> Iterator[Received]:
        named = [("/" + connection.topic.lstrip("/"), connection) for connection in reader.connections]
        self.topics = sorted({*self.topics, *(topic for topic, _ in named)})
        part = reader.readers[0]
        notes = (part.storage.metadata.custom if isinstance(part, Reader) else None) or {}
        self.simulated |= "/clock" in self.topics or notes.get("source") in ("simulated", "stand-in")
        for topic, connection in named:
            if topic in kinds and connection.msgtype not in kinds[topic]:
                problem = f"{topic} is a {connection.msgtype}, but must be a {' or '.join(kinds[topic])}."
                raise InputError(f"{self.path}: {problem} Convert it, or leave it out of the bag.")
        wanted = [connection for topic, connection in named if topic in kinds]
        for connection, time, data in reader.messages(wanted) if wanted else ():
            yield Received("/" + connection.topic.lstrip("/"), time, reader.deserialize(data, connection.msgtype))

    def _parts(self, stack: ExitStack) -> list[Path]:
        if (self.path / "metadata.yaml").is_file():
            return [self.path]
        files = [self.path] if self.path.is_file() else sorted([*self.path.glob("*.mcap"), *self.path.glob("*.db3")])
        if not files:
            raise InputError(f"{self.path}: holds no bag. Name a folder with a metadata.yaml, or a bag's file.")
        return [self._finished(file, stack) if file.suffix == ".mcap" else file for file in files]

    def _finished(self, file: Path, stack: ExitStack) -> Path:
        """A recorder that was killed leaves no index. A copy of its whole records, with a footer, reads without."""
        size = file.stat().st_size
        with file.open("rb") as source:
            source.seek(max(0, size - len(_MCAP_MAGIC)))
            is_whole = source.read() == _MCAP_MAGIC
            source.seek(0)
            if is_whole or source.read(len(_MCAP_MAGIC)) != _MCAP_MAGIC:
                return file
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / file.name
            with copy.open("wb") as target:
                target.write(_MCAP_MAGIC)
                while len(head := source.read(_RECORD_HEAD.size)) == _RECORD_HEAD.size:
                    kind, length = _RECORD_HEAD.unpack(head)
                    if kind in (0, _END_OF_DATA) or length > size - source.tell():
                        break
                    target.write(head + source.read(length))
                target.write(_RECORD_HEAD.pack(_END_OF_DATA, 4) + bytes(4))
                target.write(_RECORD_HEAD.pack(_FOOTER, 20) + bytes(20) + _MCAP_MAGIC)
        self.warnings.append(f"{file} was not closed, and is read as far as it goes.")
        return copy
