"""One rclpy node, run from the caller's own loop."""

import importlib
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import ValidationError

from mm_description.errors import InputError
from mm_description.spec import Spec, explain

HOW_TO_GET = "Source ROS 2 Jazzy, or use `./mm` in a clone, or `pip install '.[ros]'` there."

try:
    import rclpy
    from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
    from rclpy.callback_groups import ReentrantCallbackGroup
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
    from rclpy.signals import SignalHandlerOptions
except ImportError as error:
    raise InputError(f"rclpy does not load ({error}). {HOW_TO_GET}") from None

AnySpec = TypeVar("AnySpec", bound=Spec)
_LOOK_AGAIN = 0.1  # s, between looks at who publishes


def message_class(kind: str) -> Any:
    """Of a name such as std_msgs/msg/String. Raises ImportError if its package is not installed."""
    module, _, name = kind.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), name)


@contextmanager
def open_session(name: str, ros_arguments: Sequence[str], network: bool) -> Iterator["Session"]:
    # Sourcing ROS sets the range to SUBNET, so the variable does not show that the user asked for a network.
    allowed = ("SUBNET", "SYSTEM_DEFAULT") if network else ("LOCALHOST", "OFF")
    if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") not in allowed:
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = allowed[0]
    for variable in () if network else ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(variable, None)
    context = rclpy.Context()
    try:
        rclpy.init(args=[name, *ros_arguments], context=context, signal_handler_options=SignalHandlerOptions.NO)
        node = rclpy.create_node(name, context=context)
    except Exception as error:  # rcl's errors have no base class in common.
        cause = str(error).partition(", at ")[0]
        raise InputError(f"ROS does not start: {cause}. Check the --ros-args and ROS_DOMAIN_ID.") from None
    try:
        yield Session(node)
    finally:
        node.destroy_node()
        context.try_shutdown()


class _NeverDispatched(ReentrantCallbackGroup):
    def can_execute(self, entity: object) -> bool:
        return False


class Session:
    def __init__(self, node: Any) -> None:
        self.node, self.log = node, node.get_logger()
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._warned: dict[str, float] = {}

    def serve(self, seconds: float) -> None:
        """Waits at most this long for one call of a service."""
        self._executor.spin_once(timeout_sec=max(seconds, 0.0))

    def warn(self, subject: str, text: str) -> None:
        """At most once a second on each subject."""
        if time.monotonic() - self._warned.get(subject, -1.0) >= 1:
            self._warned[subject] = time.monotonic()
            self.log.warning(text)

    def publisher(self, topic: str, kind: str, latched: bool = False, depth: int = 100) -> Any:
        return self.node.create_publisher(message_class(kind), topic, _profile(1 if latched else depth, latched, True))

    def publishers(self, topic: str) -> list[Any]:
        return self.node.get_publishers_info_by_topic(self.node.resolve_topic_name(topic))

    def subscribers(self, topic: str) -> list[Any]:
        """Other nodes' only."""
        own = self.node.get_name(), self.node.get_namespace()
        found = self.node.get_subscriptions_info_by_topic(self.node.resolve_topic_name(topic))
        return [one for one in found if (one.node_name, one.node_namespace) != own]

    def service(self, name: str, answer: Callable[[], tuple[bool, str]]) -> None:
        def call(_request: object, response: Any) -> Any:
            response.success, response.message = answer()
            return response

        self.node.create_service(message_class("std_srvs/srv/Trigger"), name, call)

    def parameters(self, defaults: AnySpec, on_change: Callable[[AnySpec], None], changeable: Sequence[str]) -> AnySpec:
        """Declares the fields as parameters, and returns their values."""
        spec, values = type(defaults), defaults.model_dump()

        def checked(changes: dict[str, Any]) -> AnySpec:
            try:
                return spec.model_validate(values | changes)
            except ValidationError as failure:
                first = failure.errors()[0]
                raise InputError(f"parameter {first['loc'][0]}: {explain(spec, first)}") from None

        def change(parameters: list[Any]) -> Any:
            try:
                changed = checked({one.name: one.value for one in parameters if one.name in values})
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
            values.update(changed.model_dump())
            on_change(changed)
            return SetParametersResult(successful=True)

        for name, field in spec.model_fields.items():
            # With a fixed type, `speed:=2` would be refused for not being 2.0.
            about = ParameterDescriptor(
                description=field.description, dynamic_typing=True, read_only=name not in changeable
            )
            values[name] = self.node.declare_parameter(name, values[name], about).value
        self.node.add_on_set_parameters_callback(change)
        return checked({})


def _profile(depth: int, latched: bool, reliable: bool) -> Any:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


class Inbox:
    """A subscription that is read when its owner is ready, at a tenth of an executor's cost.

    A node can have a topic in one type only, and a reliable subscriber hears no best-effort publisher. So it follows
    the publishers: the first of `kinds` that one has, and reliable if they all are.
    """

    def __init__(
        self, session: Session, topic: str, kinds: Sequence[str], *, raw: bool = False, latched: bool = False
    ) -> None:
        self._session, self.topic, self._kinds, self._raw, self._latched = session, topic, kinds, raw, latched
        self._subscription: Any = None
        self._looked = 0.0
        self._subscribe(kinds[0], reliable=True)

    def take(self) -> list[tuple[Any, dict[str, int]]]:
        """What has arrived, each with its `source_timestamp` and `received_timestamp` in ns of system time."""
        taken: list[tuple[Any, dict[str, int]]] = []
        handle = self._subscription.handle
        with handle:
            while len(taken) < 1000 and (one := handle.take_message(self._subscription.msg_type, self._raw)):
                taken.append(one)
        if not taken and time.monotonic() - self._looked > _LOOK_AGAIN:
            self._follow_publishers()
        return taken

    def _follow_publishers(self) -> None:
        self._looked = time.monotonic()
        found = self._session.publishers(self.topic)
        offered = {one.topic_type for one in found}
        kind = next((kind for kind in (self.kind, *self._kinds) if kind in offered), self.kind)
        if unheard := offered - {kind}:
            self._session.warn(self.topic, f"{self.topic} is read as {kind}, so its {min(unheard)} is not heard.")
        reliable = self._reliable and all(one.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT for one in found)
        if (kind, reliable) != (self.kind, self._reliable):
            self._subscribe(kind, reliable)

    def _subscribe(self, kind: str, reliable: bool) -> None:
        node = self._session.node
        if self._subscription is not None:
            node.destroy_subscription(self._subscription)
        self.kind, self._reliable = kind, reliable
        profile, group = _profile(1000, self._latched, reliable), _NeverDispatched()
        self._subscription = node.create_subscription(
            message_class(kind), self.topic, id, profile, callback_group=group
        )
