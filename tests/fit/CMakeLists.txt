rigfit_tests(fit)
