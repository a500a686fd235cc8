find_package(TIFF REQUIRED)

rigfit_module(tiff tiff_image.cpp)
target_link_libraries(rigfit_tiff PRIVATE TIFF::TIFF)
