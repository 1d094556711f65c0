"""Ideal kinematics of a base that steers by its sides' speeds."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def side_drive(sides: Array, travel_per_radian: Array, separation: float) -> tuple[Array, Array]:
    """For each wheel: its velocity per (speed, yaw rate), and its part in the odometry's (speed, yaw rate).

    `sides` is 1 on the left and -1 on the right. `travel_per_radian` is negative where a joint's axis points right.
    """
    share = 1 / np.where(sides > 0, np.sum(sides > 0), np.sum(sides < 0))
    from_base = np.column_stack([np.ones(len(sides)), -sides * separation / 2]) / travel_per_radian[:, None]
    to_base = np.column_stack([share / 2, -sides * share / separation]) * travel_per_radian[:, None]
    return from_base, to_base
