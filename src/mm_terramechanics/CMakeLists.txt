cmake_minimum_required(VERSION 3.22)
project(mm_terramechanics LANGUAGES CXX)
include(../../cmake/mm_package.cmake)

add_library(mm_terramechanics INTERFACE)
mm_export_library()

mm_add_module(_mm_tires src/bindings.cpp)
target_link_libraries(_mm_tires PRIVATE mm_terramechanics)
mm_install_package()
