find_package(PNG REQUIRED)
find_package(hwy REQUIRED CONFIG)
find_package(TIFF REQUIRED)
rigfit_tests(depth PNG::PNG TIFF::TIFF hwy::hwy rigfit_urdf)
