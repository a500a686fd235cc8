find_package(assimp REQUIRED CONFIG)
find_package(console_bridge REQUIRED CONFIG)
find_package(tinyxml2 REQUIRED CONFIG)
find_package(urdfdom REQUIRED CONFIG)

rigfit_sources(sources .)
rigfit_module(urdf ${sources})
target_link_libraries(rigfit_urdf
  PRIVATE rigfit_simplify assimp::assimp console_bridge::console_bridge tinyxml2::tinyxml2 urdfdom::urdfdom_model)
