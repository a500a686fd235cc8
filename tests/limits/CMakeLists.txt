find_package(HighFive REQUIRED CONFIG)

add_executable(add_dataset add_dataset.cpp)
set_target_properties(add_dataset PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(add_dataset PRIVATE rigfit_options HighFive::HighFive)

add_library(many_cores MODULE many_cores.cpp)
set_target_properties(many_cores PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(many_cores PRIVATE rigfit_options ${CMAKE_DL_LIBS})

set(environment PYTHONPATH=benchmarks RIGFIT=$<TARGET_FILE:rigfit> RIGFIT_ADD_DATASET=$<TARGET_FILE:add_dataset>
  RIGFIT_MANY_CORES=$<TARGET_FILE:many_cores>)
foreach(name cycles memory sizes untidy)
  add_test(NAME "limits: ${name}" COMMAND Python::Interpreter -B -m unittest tests.limits.${name}_test
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("limits: ${name}" PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
