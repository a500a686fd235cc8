rigfit_tests(base)
