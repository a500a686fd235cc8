find_package(hwy REQUIRED CONFIG)

rigfit_tests(chamfer hwy::hwy)
rigfit_use_cuda_shim(chamfer_tests)
target_compile_definitions(chamfer_tests PRIVATE RIGFIT_CUDA_SHIM="$<TARGET_FILE:rigfit_cuda_shim>")

add_test(NAME "chamfer: the GPU pack takes the LibTorch that it is given, and says what is missing"
  COMMAND bash tests/chamfer/gpu_pack_test.sh WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
