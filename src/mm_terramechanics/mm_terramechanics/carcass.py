"""The springs that hold a tire at rest. No datasheet gives them, so they are assumed from figures that one does.

They shape transients only: steady forces do not depend on them.
"""

import math
from dataclasses import dataclass

_DAMPING_RATIO = 0.25
_WINDUP_ANGLE = 0.005  # a wheel turns this far [rad] before its rolling resistance is fully there


@dataclass(frozen=True)
class Carcass:
    stiffness: float
    damping: float
    windup_stiffness: float


def assume_carcass(vertical_stiffness: float, carried_mass: float, rolling_moment: float) -> Carcass:
    """A pneumatic tire is about as stiff along the ground as into it."""
    damping = 2 * _DAMPING_RATIO * math.sqrt(vertical_stiffness * carried_mass)
    return Carcass(vertical_stiffness, damping, rolling_moment / _WINDUP_ANGLE)
