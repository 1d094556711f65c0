#pragma once

#include <gz/sim/EntityComponentManager.hh>
#include <gz/sim/components/ForceTorque.hh>
#include <gz/sim/components/JointForceCmd.hh>
#include <gz/sim/components/JointTransmittedWrench.hh>
#include <vector>

#include "mm_dynamics/plant.hpp"

namespace mm {

/// Puts the plant's motors between Gazebo's joints and a controller such as gz_ros2_control, which has to run
/// before the plant in each step.
class ExternalJoints {
 public:
  void add(const gz::sim::EntityComponentManager& ecm, const Plant& plant, std::size_t index,
           gz::sim::Entity entity) {
    if (plant.config().motors[index].external) commanded_.push_back({index, entity});
    if (ecm.ChildrenByComponents(entity, gz::sim::components::ForceTorque()).empty()) {
      reported_.push_back({index, entity});
    }
  }

  /// Before the plant overwrites them. Gazebo's physics clears them after each step.
  void take_commands(const gz::sim::EntityComponentManager& ecm, Plant& plant) const {
    for (const auto& [index, entity] : commanded_) {
      plant.command_externally(index,
                               ecm.Component<gz::sim::components::JointForceCmd>(entity)->Data().front());
    }
  }

  /// After the physics. gz_ros2_control takes a joint's effort from its transmitted wrench, which includes
  /// chains, friction and stops, where a physical drive reports its motor's effort.
  void report_efforts(gz::sim::EntityComponentManager& ecm, const Plant& plant) const {
    if (commanded_.empty()) return;
    for (const auto& [index, entity] : reported_) {
      auto* wrench = ecm.Component<gz::sim::components::JointTransmittedWrench>(entity);
      if (!wrench) continue;
      const Body& body = plant.config().bodies[index + 1];
      const Vec3 effort = plant.motor_efforts()[index] * body.axis;
      auto& part = body.prismatic ? *wrench->Data().mutable_force() : *wrench->Data().mutable_torque();
      part.set_x(effort.x), part.set_y(effort.y), part.set_z(effort.z);
    }
  }

 private:
  std::vector<std::pair<std::size_t, gz::sim::Entity>> commanded_, reported_;
};

}  // namespace mm
