cmake_minimum_required(VERSION 3.22)
project(mm_mujoco LANGUAGES CXX)
include(../../cmake/mm_package.cmake)

mm_depend(mm_terramechanics)
mm_depend(mm_control)
mm_depend(mm_dynamics)

# MuJoCo's headers and library come from its makers' wheel, which mm_mujoco loads before this module.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('mujoco').submodule_search_locations[0])"
  OUTPUT_VARIABLE mujoco_dir OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(mujoco_dir)
  file(GLOB mujoco_library ${mujoco_dir}/libmujoco.so.*)
  mm_add_module(_mm_mujoco src/runner.cpp)
  target_include_directories(_mm_mujoco SYSTEM PRIVATE ${mujoco_dir}/include)
  target_link_libraries(_mm_mujoco PRIVATE mm_dynamics::mm_dynamics ${mujoco_library})
elseif(SKBUILD)
  message(FATAL_ERROR "MuJoCo is the only engine of a wheel. Install what [build-system] in pyproject.toml requires.")
else()
  message(WARNING "MuJoCo's wheel is not installed, so mm_mujoco is built without its engine.")
endif()
mm_install_package()
