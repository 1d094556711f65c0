// Divergence is caught here because the engines hide it: Gazebo ignores a NaN force and aborts on a huge one,
// and MuJoCo resets itself. Each test is written so that a NaN fails it.
#include <cmath>
#include <sstream>

#include "mm_dynamics/plant.hpp"

namespace mm {
namespace {

constexpr double kMaxSpeed = 1000;     // m/s
constexpr double kMaxDistance = 2e7;   // m; Gazebo's collision detection aborts not far beyond
constexpr double kMaxTurnPerStep = 1;  // rad
constexpr double kMaxForceInWeights = 1e5;

double length(const Vec3& vector) { return std::hypot(vector.x, std::hypot(vector.y, vector.z)); }

bool within(const Vec3& vector, double limit) { return dot(vector, vector) <= limit * limit; }

std::string describe(const std::string& what, double value, const char* unit) {
  std::ostringstream text;
  text.precision(3);
  text << what << (std::isnan(value) ? " is not a number" : " reached ");
  if (!std::isnan(value)) text << value << ' ' << unit;
  return text.str();
}

}  // namespace

void Plant::fail(const std::string& cause) {
  if (fault_.empty()) fault_ = cause;
}

void Plant::check_state() {
  const double max_spin = kMaxTurnPerStep / config_.step;
  const Motion& root = state_.root;
  if (!within(root.position, kMaxDistance)) {
    fail(describe("the distance from the world's origin", length(root.position), "m"));
  }
  if (!within(root.velocity, kMaxSpeed)) {
    fail(describe("the speed of link \"" + config_.bodies[0].link + '"', length(root.velocity), "m/s"));
  }
  if (!within(root.angular_velocity, max_spin)) {
    fail(describe("the spin of link \"" + config_.bodies[0].link + '"', length(root.angular_velocity),
                  "rad/s"));
  }
  for (std::size_t joint = 0; joint < state_.velocities.size(); ++joint) {
    const Body& body = config_.bodies[joint + 1];
    const double speed = std::abs(state_.velocities[joint]);
    if (!(speed <= (body.prismatic ? kMaxSpeed : max_spin))) {
      fail(describe("the speed of joint \"" + body.joint + '"', speed, body.prismatic ? "m/s" : "rad/s"));
    }
  }
}

void Plant::check_forces() {
  const double limit = kMaxForceInWeights * tree_.mass() * config_.gravity;
  for (std::size_t i = 0; i < wrenches_.size(); ++i) {
    const Body& body = config_.bodies[i];
    const auto& [force, moment] = wrenches_[i];
    if (!within(force, limit)) fail(describe("the force on link \"" + body.link + '"', length(force), "N"));
    if (!within(moment, limit))
      fail(describe("the moment on link \"" + body.link + '"', length(moment), "N m"));
    if (i > 0 && !(std::abs(efforts_[i - 1]) <= limit)) {
      fail(describe("the effort on joint \"" + body.joint + '"', efforts_[i - 1],
                    body.prismatic ? "N" : "N m"));
    }
  }
}

}  // namespace mm
