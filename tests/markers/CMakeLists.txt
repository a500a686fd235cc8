find_package(PNG REQUIRED)

rigfit_tests(markers rigfit_markers PNG::PNG)
