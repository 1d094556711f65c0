// A joint's dry friction: a spring and damper, deflected by z, in series with a slider.
//
//   effort = clamp(stiffness x z + damping x dz/dt, -limit, limit)        dz/dt = -velocity while it sticks
//
// It gives by limit / stiffness before it slides, and does not creep. The limit is the same at rest and at
// any speed or load. The engines' own friction is not used: DART's sticks on a light joint that has damping.
#pragma once

#include <algorithm>

namespace mm {

struct Friction {
  double limit = 0, stiffness = 0, damping = 0;

  /// Moves `deflection` on by `dt`, by backward Euler, and gives the effort.
  double advance(double velocity, double dt, double& deflection) const {
    if (limit <= 0) return 0;
    const double impedance = damping + stiffness * dt;
    const double effort = std::clamp(stiffness * deflection - impedance * velocity, -limit, limit);
    deflection += (effort - stiffness * deflection) * dt / impedance;
    return effort;
  }

  double energy(double deflection) const { return stiffness * deflection * deflection / 2; }
};

}  // namespace mm
