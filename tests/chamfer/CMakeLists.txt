rigfit_tests(chamfer)
rigfit_use_cuda_shim(chamfer_tests)
target_compile_definitions(chamfer_tests PRIVATE RIGFIT_CUDA_SHIM="$<TARGET_FILE:rigfit_cuda_shim>")
