"""A plan as launch's actions."""

import shutil
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from mm_experiments.launching.plans import ARGUMENTS, PLANS, Process

_TO_FINISH = "60"  # s, in which a process that is told to stop may close its bag and write its report


def describe(name: str) -> LaunchDescription:
    plan = PLANS[name]

    def start(context: Any) -> list[Node]:
        values = {argument: context.launch_configurations[argument] for argument in plan.defaults}
        return [_node(process, values["namespace"]) for process in plan.processes(values)]

    declared = [
        DeclareLaunchArgument(argument, default_value=default, description=ARGUMENTS[argument])
        for argument, default in plan.defaults.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _node(process: Process, namespace: str) -> Node:
    def ended(event: Any, context: Any) -> list[Shutdown]:
        if failure := process.failure(event.returncode, context.is_shutdown):
            raise RuntimeError(failure)  # Only an exception makes `ros2 launch` exit with a failure.
        return [] if process.is_rviz or context.is_shutdown else [Shutdown(reason=f"{process.name} has ended")]

    return Node(
        package="rviz2" if process.is_rviz else None,
        executable="rviz2" if process.is_rviz else "mm",
        exec_name=process.name,
        namespace=namespace or None,
        arguments=process.arguments,
        # Not `parameters`, whose file under /tmp would outlive the launch.
        ros_arguments=[word for one in process.parameters.items() for word in ("-p", "{}:={}".format(*one))],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static")] if process.is_rviz else None,
        # launch leaves its processes running when it is itself terminated or killed.
        prefix="setpriv --pdeathsig INT" if shutil.which("setpriv") else None,
        output="screen",
        sigterm_timeout=_TO_FINISH,
        on_exit=ended,
    )
