# Builds the packages of src/ together, for ./mm and for the wheel. colcon builds them one by one instead.
# At the root of the checkout, colcon would take this file for a package and look no further.
cmake_minimum_required(VERSION 3.22)
project(mm LANGUAGES CXX)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(packages mm_terramechanics mm_control mm_dynamics mm_mujoco)
if(NOT SKBUILD)
  list(APPEND packages mm_gazebo)
endif()
foreach(package IN LISTS packages)
  add_subdirectory(../src/${package} ${package})
endforeach()
