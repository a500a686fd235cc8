# A project of its own, which uses an installed rigfit: see docs/install.md.
cmake_minimum_required(VERSION 3.22)
project(rigfit_examples LANGUAGES CXX)

find_package(rigfit 0.2 REQUIRED)

add_executable(calibrate_session calibrate_session.cpp)
target_link_libraries(calibrate_session PRIVATE rigfit::rigfit)
