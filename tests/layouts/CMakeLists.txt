find_package(HighFive REQUIRED CONFIG)
rigfit_tests(layouts rigfit_image rigfit_urdf HighFive::HighFive ${ZIP_LIBRARY})
