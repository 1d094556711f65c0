// The springs that hold a tire at rest. No datasheet gives them, so they are assumed from figures that one
// does. They shape transients only: steady forces do not depend on them.
#pragma once

#include <cmath>

namespace mm {

struct Carcass {
  double stiffness = 0, damping = 0, windup_stiffness = 0;
};

/// A pneumatic tire is about as stiff along the ground as into it.
inline Carcass assume_carcass(double vertical_stiffness, double carried_mass, double rolling_moment) {
  constexpr double kDampingRatio = 0.25;
  constexpr double kWindupAngle = 0.005;  // rad, before the rolling resistance is fully there
  return {vertical_stiffness, 2 * kDampingRatio * std::sqrt(vertical_stiffness * carried_mass),
          rolling_moment / kWindupAngle};
}

}  // namespace mm
