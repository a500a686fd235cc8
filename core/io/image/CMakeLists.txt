find_package(libjpeg-turbo REQUIRED CONFIG)
find_package(PNG REQUIRED)

# Apart from the core library, so that only the modules that write pictures load the encoders.
add_library(rigfit_image STATIC bitmap.cpp)
target_link_libraries(rigfit_image PRIVATE rigfit_options libjpeg-turbo::turbojpeg PNG::PNG)
