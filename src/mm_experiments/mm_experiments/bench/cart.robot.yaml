# Every figure is assumed.
format: 1
urdf: cart.urdf.xacro
drive: {type: skid_steer, left: [left_1_joint, left_2_joint], right: [right_1_joint, right_2_joint]}
tire: {radius: 0.2, width: 0.12, vertical_stiffness: 5.0e+4, vertical_damping: 800, slip_stiffness: 6.0e+3,
  cornering_stiffness: 5.0e+3, friction: 0.8, rolling_resistance: 0.02}
