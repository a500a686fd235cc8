find_package(PNG REQUIRED)
find_package(hwy REQUIRED CONFIG)
rigfit_tests(depth PNG::PNG hwy::hwy rigfit_urdf)
