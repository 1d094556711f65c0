"""Joins a robot, its ground and its controllers into one plant, which an engine then steps."""
