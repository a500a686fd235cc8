# The pack's own build: only lib/rigfit/chamfer.so.
cmake_minimum_required(VERSION 3.22)
project(rigfit_gpu_pack LANGUAGES CXX)
include(core/chamfer/torch/libtorch.cmake)

file(GLOB sources core/chamfer/torch/*.cpp)
add_library(chamfer MODULE ${sources})
set_target_properties(chamfer PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/../lib/rigfit)
target_compile_features(chamfer PRIVATE cxx_std_20)
target_include_directories(chamfer PRIVATE ${PROJECT_SOURCE_DIR})
rigfit_link_libtorch(chamfer)
