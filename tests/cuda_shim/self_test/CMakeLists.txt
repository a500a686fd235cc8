rigfit_tests(cuda_shim rigfit_cuda_shim Threads::Threads)
