# All of cuda/ as C++, on a fake GPU. Loaded ahead of librigfit, by the linker or LD_PRELOAD, it replaces the real one.
add_library(rigfit_cuda_shim SHARED lanes.cpp runtime.cpp)
get_target_property(kernels rigfit_cuda SOURCES)
foreach(kernel ${kernels})
  cmake_path(RELATIVE_PATH kernel BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${kernel}.cpp CONTENT "#include \"${kernel}\"\n")
  target_sources(rigfit_cuda_shim PRIVATE ${PROJECT_BINARY_DIR}/${kernel}.cpp)
endforeach()
set_target_properties(rigfit_cuda_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
target_include_directories(rigfit_cuda_shim BEFORE PUBLIC include)
target_compile_options(rigfit_cuda_shim PRIVATE -O2 -Wno-unknown-pragmas -fno-sanitize=thread)  # which cannot follow fibers
# nvcc fuses multiplications with additions, so the tests' tolerances must hold with that rounding.
file(STRINGS /proc/cpuinfo has_fma REGEX "^flags.* fma " LIMIT_COUNT 1)
if(has_fma)
  target_compile_options(rigfit_cuda_shim PRIVATE -mfma -ffp-contract=fast)
endif()
target_link_libraries(rigfit_cuda_shim PUBLIC rigfit_options PRIVATE rigfit_core)

add_subdirectory(self_test)
