find_package(HighFive REQUIRED CONFIG)
rigfit_tests(layouts HighFive::HighFive ${ZIP_LIBRARY})
