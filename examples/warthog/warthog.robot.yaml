format: 1
urdf: warthog.urdf.xacro
drive:
  type: skid_steer
  left: [front_left_joint, rear_left_joint]
  right: [front_right_joint, rear_right_joint]
tire:
  radius: 0.3
  width: 0.25
  vertical_stiffness: 80000
  vertical_damping: 2000
  slip_stiffness: 15000
  cornering_stiffness: 10000
  friction: 0.8
  rolling_resistance: 0.02
