# Every figure is assumed. The caster is found from its shape, and gets this tire at its own radius.
format: 1
urdf: trolley.urdf.xacro
drive: {type: differential, left: [left_joint], right: [right_joint]}
tire:
  radius: 0.1
  width: 0.04
  vertical_stiffness: 40000
  vertical_damping: 200
  slip_stiffness: 1500
  cornering_stiffness: 1200
  friction: 0.8
  rolling_resistance: 0.015
