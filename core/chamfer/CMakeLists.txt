# The objective belongs to the solve library. Only the optimiser around it loads LibTorch.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(rigfit_solve PRIVATE ${sources})
target_link_libraries(rigfit_solve PRIVATE hwy::hwy_contrib)

include(torch/libtorch.cmake)
rigfit_sources(sources torch)
rigfit_module(chamfer ${sources})
rigfit_link_libtorch(rigfit_chamfer)
