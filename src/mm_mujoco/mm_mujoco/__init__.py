"""The plant on MuJoCo, for studies and for machines without Gazebo."""
