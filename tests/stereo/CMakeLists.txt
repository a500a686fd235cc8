find_package(hwy REQUIRED CONFIG)
rigfit_tests(stereo hwy::hwy)
rigfit_use_cuda_shim(stereo_tests)
