"""A robot and ros2_control: its controller file, its tags, and who owns each joint."""
