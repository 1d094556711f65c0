// Ideal kinematics between the base and its wheels, as a robot's own controller has them: blind to slip.
#pragma once

#include <cmath>
#include <cstddef>

namespace mm {

struct DriveWheel {
  std::size_t joint = 0;
  double rate_per_speed = 0, rate_per_yaw_rate = 0;  ///< from cmd_vel to this joint's velocity
  double speed_per_rate = 0, yaw_rate_per_rate = 0;  ///< this joint's part in the odometry
};

struct Odometry {
  double x = 0, y = 0, yaw = 0, speed = 0, yaw_rate = 0;

  void integrate(double dt) {
    const double heading = yaw + yaw_rate * dt / 2;
    x += speed * dt * std::cos(heading);
    y += speed * dt * std::sin(heading);
    yaw += yaw_rate * dt;
  }
};

}  // namespace mm
