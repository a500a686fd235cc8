rigfit_tests(chamfer)
rigfit_use_cuda_shim(chamfer_tests)
