"""A tire on its own, as on a test rig."""

import _mm_tires
import numpy as np
from numpy.typing import ArrayLike, NDArray


def steady_forces(
    *,
    load: ArrayLike,
    forward_speed: ArrayLike,
    rim_speed: ArrayLike,
    side_speed: ArrayLike = 0.0,
    radius: float,
    vertical_stiffness: float,
    slip_stiffness: float,
    cornering_stiffness: float,
    friction: float,
) -> NDArray[np.float64]:
    """Forward force, side force and aligning moment along the last axis. The conditions broadcast together."""
    conditions = np.stack(np.broadcast_arrays(load, forward_speed, side_speed, rim_speed), axis=-1)
    tire = (radius, vertical_stiffness, slip_stiffness, cornering_stiffness, friction)
    return _mm_tires.steady_forces(*tire, conditions.reshape(-1, 4)).reshape(*conditions.shape[:-1], 3)
