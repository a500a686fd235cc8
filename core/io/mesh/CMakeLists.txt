find_package(meshoptimizer REQUIRED CONFIG)

add_library(rigfit_simplify STATIC simplify.cpp)
target_link_libraries(rigfit_simplify PRIVATE rigfit_options Eigen3::Eigen meshoptimizer::meshoptimizer)
