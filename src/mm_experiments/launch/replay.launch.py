"""Drives the simulation from a bag, into a validation report. See docs/launch.md."""

from launch import LaunchDescription

from mm_experiments.launching.actions import describe


def generate_launch_description() -> LaunchDescription:
    return describe("replay")
