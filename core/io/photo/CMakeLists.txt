find_package(libjpeg-turbo REQUIRED CONFIG)
find_package(PNG REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)

add_library(rigfit_photo_decoder STATIC jpeg_decoder.cpp photo_decoder.cpp png_decoder.cpp)
target_link_libraries(rigfit_photo_decoder PRIVATE rigfit_core libjpeg-turbo::jpeg PNG::PNG ${EXIF_LIBRARY})

rigfit_module(stills stills.cpp)
target_link_libraries(rigfit_stills PRIVATE rigfit_photo_decoder)
