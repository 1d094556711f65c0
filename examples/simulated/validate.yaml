# Validation on a SIMULATED recording, to try it without a robot. record.py says how that was made.
format: 1
robot: ../rover/rover.robot.yaml
recording:
  path: recording.csv
  simulated: true
  inputs: {left: left, right: right}
  outputs: {yaw_rate: gyro_z}
  pose: {x: x, y: y, yaw: yaw}
tolerances:
  yaw_rate: {rms: 0.05, bias: 0.02}
  pose_position: {worst: 0.1}
