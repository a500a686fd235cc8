file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_library(rigfit_cuda OBJECT ${sources})
target_link_libraries(rigfit_cuda PUBLIC rigfit_options CUDA::cudart_static)
