find_package(libjpeg-turbo REQUIRED CONFIG)
find_package(OpenCV REQUIRED CONFIG COMPONENTS core calib3d imgproc)
find_package(PNG REQUIRED)

rigfit_tests(markers rigfit_markers libjpeg-turbo::jpeg opencv_calib3d opencv_imgproc PNG::PNG)
