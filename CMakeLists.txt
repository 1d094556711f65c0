# Builds the packages of src/ together, for ./mm and for the wheel. colcon builds them one by one instead.
cmake_minimum_required(VERSION 3.22)
project(mm LANGUAGES CXX)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_subdirectory(src/mm_terramechanics)
add_subdirectory(src/mm_control)
add_subdirectory(src/mm_dynamics)
add_subdirectory(src/mm_mujoco)
if(NOT SKBUILD)
  add_subdirectory(src/mm_gazebo)
endif()
