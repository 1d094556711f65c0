# What the packages' CMake files share. They build alone under colcon, or together from the CMakeLists.txt here.
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# ./mm runs from the build folder, where CMake would pad library paths with an entry for the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_compile_options(-Wall -Wextra -Wpedantic -fno-math-errno)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
if(SKBUILD)
  set(MM_PYTHON_DIR .)
else()
  set(MM_PYTHON_DIR lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
endif()

# Finds another of our packages, unless it is part of this build.
macro(mm_depend package)
  if(NOT TARGET ${package}::${package})
    find_package(${package} REQUIRED)
  endif()
endmacro()

# Offers the library named after the package, and its headers, to the packages above it.
function(mm_export_library)
  add_library(${PROJECT_NAME}::${PROJECT_NAME} ALIAS ${PROJECT_NAME})
  set_property(TARGET ${PROJECT_NAME} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  if(PROJECT_IS_TOP_LEVEL)
    install(DIRECTORY include/ DESTINATION include)
    install(TARGETS ${PROJECT_NAME} EXPORT ${PROJECT_NAME} ARCHIVE DESTINATION lib)
    install(EXPORT ${PROJECT_NAME} NAMESPACE ${PROJECT_NAME}:: FILE ${PROJECT_NAME}Config.cmake
      DESTINATION share/${PROJECT_NAME}/cmake)
  endif()
endfunction()

# A private extension module. It stands beside the Python packages, so a checkout's sources need no copying.
function(mm_add_module name)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
    OUTPUT_VARIABLE hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(pybind11 CONFIG REQUIRED HINTS ${hint})
  pybind11_add_module(${name} NO_EXTRAS ${ARGN})
  # Nothing in the bindings is hot, and this halves the time that they take to compile.
  target_compile_options(${name} PRIVATE -O1)
  install(TARGETS ${name} LIBRARY DESTINATION ${MM_PYTHON_DIR})
endfunction()

# Under colcon: installs the Python package, and makes the package known to ROS.
function(mm_install_package)
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  install(DIRECTORY ${PROJECT_NAME} DESTINATION ${MM_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
  install(FILES package.xml DESTINATION share/${PROJECT_NAME})
  file(WRITE ${PROJECT_BINARY_DIR}/marker "")
  install(FILES ${PROJECT_BINARY_DIR}/marker RENAME ${PROJECT_NAME}
    DESTINATION share/ament_index/resource_index/packages)

  # The hook that colcon.pkg names. Arguments are further search paths that should hold the package's lib folder.
  set(hook "prepend-non-duplicate;AMENT_PREFIX_PATH;\n")
  foreach(variable IN LISTS ARGN)
    string(APPEND hook "prepend-non-duplicate;${variable};lib\n")
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/paths.dsv "${hook}")
  install(FILES ${PROJECT_BINARY_DIR}/paths.dsv DESTINATION share/${PROJECT_NAME}/hook)
endfunction()
