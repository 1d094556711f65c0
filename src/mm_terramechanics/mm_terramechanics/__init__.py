"""What the ground does. The laws are C++; this package offers them to NumPy."""

from mm_terramechanics.rig import steady_forces

__all__ = ["steady_forces"]
