#pragma once

#include "mm_terramechanics/vector.hpp"

namespace mm {

/// The ground's tangent plane near a point.
struct Surface {
  Vec3 normal;
  double clearance;  ///< of the point above the plane, along the normal
};

/// A plane through the world's origin.
struct Terrain {
  Vec3 normal{0, 0, 1};

  Surface below(const Vec3& point_in_world) const { return {normal, dot(normal, point_in_world)}; }
};

}  // namespace mm
