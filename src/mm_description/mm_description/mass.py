"""Mass properties: checking, moving and adding them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mm_description.geometry import Array

# A thin plate sits exactly on the triangle inequality, so its rounded figures may fall just outside.
_ROUNDING = 0.01


@dataclass(frozen=True)
class Mass:
    mass: float
    center: Array
    inertia: Array  # about the centre

    @classmethod
    def none(cls) -> "Mass":
        return cls(0.0, np.zeros(3), np.zeros((3, 3)))

    def moved(self, pose: Array) -> "Mass":
        rotation = pose[:3, :3]
        return Mass(self.mass, rotation @ self.center + pose[:3, 3], rotation @ self.inertia @ rotation.T)

    def flaw(self) -> str | None:
        """Why no body can have these properties, if so."""
        if self.mass < 0:
            return f"the mass is {self.mass:g} kg, but cannot be negative"
        low, middle, high = np.linalg.eigvalsh(self.inertia)
        moments = f"impossible inertia: of the principal moments {low:.4g}, {middle:.4g} and {high:.4g} kg m²"
        if low < -1e-9 * abs(high):
            return f"{moments}, none can be negative"
        if high > (low + middle) * (1 + _ROUNDING):
            return f"{moments}, none can exceed the sum of the other two"
        return None

    def at_least(self, mass: float) -> "Mass":
        """Engines need some mass, and an inertia strictly inside the triangle inequality, on whatever moves."""
        low, middle, high = np.linalg.eigvalsh(self.inertia)
        mass = max(self.mass, mass)
        added = max(0.0, high * (1 + 1e-6) - low - middle, mass * 0.001**2 - low)
        return Mass(mass, self.center, self.inertia + added * np.eye(3))


def combine(parts: Sequence[Mass]) -> Mass:
    mass = sum(part.mass for part in parts)
    center = np.sum([part.mass * part.center for part in parts], axis=0) / mass if mass > 0 else np.zeros(3)
    inertia = np.zeros((3, 3))
    for part in parts:
        arm = part.center - center
        inertia += part.inertia + part.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    return Mass(mass, center, inertia)
