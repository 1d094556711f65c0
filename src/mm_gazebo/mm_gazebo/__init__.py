"""The plant on Gazebo: a system plugin, the worlds that load it, and a server in this process."""
