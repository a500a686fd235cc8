find_package(CLI11 REQUIRED CONFIG)

rigfit_sources(sources bench cli)
add_executable(rigfit ${sources})
target_link_libraries(rigfit PRIVATE rigfit_core CLI11::CLI11 spdlog::spdlog)
add_dependencies(product rigfit)
