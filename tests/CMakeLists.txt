find_package(Catch2 3 REQUIRED CONFIG)
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter)
include(Catch)

# Tests spend their time in the product, so they are compiled for a quick build.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

rigfit_sources(sources support)
add_library(rigfit_test_support STATIC ${sources})
target_link_libraries(rigfit_test_support PUBLIC rigfit_core Catch2::Catch2WithMain)
target_compile_definitions(rigfit_test_support PRIVATE
  RIGFIT_PROGRAM="$<PATH:RELATIVE_PATH,$<TARGET_FILE:rigfit>,${CMAKE_CURRENT_BINARY_DIR}/bin>")

# One test program, <name>_tests, from every file in the calling folder. Further arguments are libraries.
function(rigfit_tests name)
  rigfit_sources(sources .)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name}_tests PRIVATE rigfit_test_support ${ARGN})
  add_dependencies(${name}_tests product)
  catch_discover_tests(${name}_tests TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST)
endfunction()

# Gives a test program one GPU, cuda:0, which runs the kernels' own source on the host: see cuda_shim/.
# <program>_on_gpu is the same without the shim; `./dev pack` runs its tests that are tagged [gpu] on a real card.
add_custom_target(gpu_tests)
function(rigfit_use_cuda_shim program)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  add_executable(${program}_on_gpu EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${program}>)
  set_target_properties(${program}_on_gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${program}_on_gpu PRIVATE ${libraries})
  add_dependencies(gpu_tests ${program}_on_gpu)
  set_target_properties(${program} PROPERTIES LINK_LIBRARIES "rigfit_cuda_shim;${libraries}")
  target_link_options(${program} PRIVATE LINKER:--no-as-needed)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
