format: 1
robot: warthog.robot.yaml
recording:
  path: ../../../shared/data/warthog/ice.csv
  credit: Norlab, Université Laval (DRIVE, BSD-3-Clause)
  inputs: {left: left, right: right}
  outputs: {yaw_rate: yaw_rate}
  pose: {x: x, y: y, yaw: yaw, window: window}
  scored_where: steady
  fit_share: 0.6667
