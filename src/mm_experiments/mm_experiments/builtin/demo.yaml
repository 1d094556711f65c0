# MR-1 drives three metres, turns left on the spot, drives on, then raises and swings its arm.
format: 1
robot: mr1
duration: 30
cmd_vel:
  - {t: 1, v: 0.6, w: 0}
  - {t: 6, v: 0, w: 0}
  - {t: 7.5, v: 0, w: 0.6}
  - {t: 11.3, v: 0, w: 0}
  - {t: 12.5, v: 0.5, w: 0}
  - {t: 15.5, v: 0, w: 0}
trajectories:
  - joints: [turret_joint, arm_1_joint, arm_2_joint, extension_joint]
    start: 17
    points:
      - {t: 29, positions: [-1.57, 0.7, -0.5, 0.2]}
