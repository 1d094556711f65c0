"""mm on ROS 2: the simulator, the player and the twin. Only `session.py` imports rclpy."""
