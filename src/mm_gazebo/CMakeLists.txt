cmake_minimum_required(VERSION 3.22)
project(mm_gazebo LANGUAGES CXX)
include(../../cmake/mm_package.cmake)

mm_depend(mm_terramechanics)
mm_depend(mm_control)
mm_depend(mm_dynamics)
# ROS 2 keeps its Gazebo in vendor packages, which tell CMake where that is.
find_package(gz_sim_vendor QUIET)
find_package(gz-sim8 REQUIRED)

add_library(plant_system OBJECT src/plant_system.cpp)
target_link_libraries(plant_system PUBLIC mm_dynamics::mm_dynamics gz-sim8::gz-sim8)
# gz-sim8 offers its video libraries too. They bring in libsystemd, whose start-up leaves a stale dlerror(),
# and Gazebo's loader takes that for a failure of the plugin.
target_link_options(plant_system INTERFACE LINKER:--as-needed)

add_library(mm_gazebo_plant SHARED src/plugin.cpp)
target_link_libraries(mm_gazebo_plant PRIVATE plant_system gz-plugin2::register)
install(TARGETS mm_gazebo_plant LIBRARY DESTINATION lib)

mm_add_module(_mm_gazebo src/runner.cpp)
target_link_libraries(_mm_gazebo PRIVATE plant_system)
set_target_properties(mm_gazebo_plant _mm_gazebo PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
mm_install_package(GZ_SIM_SYSTEM_PLUGIN_PATH)
