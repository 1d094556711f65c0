# The trolley drives, turns and backs up, which swings its caster round.
format: 1
robot: trolley.robot.yaml
duration: 12
cmd_vel:
  - {t: 0.5, v: 0.5, w: 0}
  - {t: 3, v: 0.3, w: 0.8}
  - {t: 6, v: -0.4, w: 0}
  - {t: 10, v: 0, w: 0}
