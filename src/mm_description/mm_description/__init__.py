"""What a robot is: its URDF or Xacro, and the robot file that adds tires and a drive."""
