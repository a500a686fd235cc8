find_path(RIGFIT_ROBOT_PACKAGES example-robot-data/robots/panda_description PATH_SUFFIXES ../share share REQUIRED)

add_executable(bake_robot bake_robot.cpp)
set_target_properties(bake_robot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bake_robot PRIVATE rigfit_urdf rigfit_simplify)

add_executable(shape_robotiq shape_robotiq.cpp extrusion.cpp)
set_target_properties(shape_robotiq PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shape_robotiq PRIVATE rigfit_core)

set(urdf ${PROJECT_SOURCE_DIR}/config/droid.urdf)
set(baked ${RIGFIT_SHARE_DIRECTORY}/droid.robot)
add_custom_command(
  OUTPUT ${baked}
  COMMAND shape_robotiq ${CMAKE_CURRENT_BINARY_DIR}/robotiq_2f85
  COMMAND bake_robot ${urdf} ${baked} ${RIGFIT_ROBOT_PACKAGES} ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS shape_robotiq bake_robot ${urdf})
add_custom_target(droid_robot DEPENDS ${baked})
add_dependencies(product droid_robot)
