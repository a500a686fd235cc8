find_package(hwy REQUIRED CONFIG)
rigfit_tests(pictures hwy::hwy)
rigfit_use_cuda_shim(pictures_tests)
