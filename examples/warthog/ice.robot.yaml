# The Warthog on ice. "Fitted" values come from fit.py, and so from the first two thirds of Norlab's recordings.
format: 1
urdf: warthog.urdf.xacro
drive:
  type: skid_steer
  left: [front_left_joint, rear_left_joint]
  right: [front_right_joint, rear_right_joint]
links:
  base_link:                  # fitted on both grounds at once, but the height stays near its guess
    center_of_mass: [-0.021, 0, 0.23]
    inertia: [34.7, 89.0, 106.9]
tire:
  radius: 0.3                 # published
  width: 0.25                 # published
  vertical_stiffness: 80000   # assumed
  vertical_damping: 2000      # assumed
  rolling_resistance: 0.02    # assumed
  friction: 0.099             # fitted
  slip_stiffness: 4970        # fitted
  cornering_stiffness: 4890   # fitted
