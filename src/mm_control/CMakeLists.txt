cmake_minimum_required(VERSION 3.22)
project(mm_control LANGUAGES CXX)
include(../../cmake/mm_package.cmake)

add_library(mm_control INTERFACE)
mm_export_library()
mm_install_package()
