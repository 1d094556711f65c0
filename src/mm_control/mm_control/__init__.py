"""What drives a robot: default gains, drive kinematics and trajectories. The loops themselves are C++."""
