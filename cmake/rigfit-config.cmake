# What find_package(rigfit) reads. It defines the target rigfit::rigfit.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 CONFIG)
find_dependency(fmt CONFIG)
find_dependency(nlohmann_json CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/rigfit-targets.cmake)
