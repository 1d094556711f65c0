#include <gz/plugin/Register.hh>

#include "plant_system.hpp"

GZ_ADD_PLUGIN(mm::PlantSystem, gz::sim::System, mm::PlantSystem::ISystemConfigure,
              mm::PlantSystem::ISystemPreUpdate, mm::PlantSystem::ISystemUpdate)
