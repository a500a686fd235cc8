find_package(libjpeg-turbo REQUIRED CONFIG)
find_package(PNG REQUIRED)

rigfit_tests(markers rigfit_markers libjpeg-turbo::jpeg PNG::PNG)
