# What find_package(rigfit) reads. It defines the target rigfit::rigfit.
include(${CMAKE_CURRENT_LIST_DIR}/rigfit-targets.cmake)
