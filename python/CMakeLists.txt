# The package is one extension module, so that it can hold no logic of its own. It lies where a prefix's Python looks.
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
find_package(nanobind REQUIRED CONFIG PATHS ${Python_SITELIB}/nanobind/cmake NO_CMAKE_FIND_ROOT_PATH)

set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
set(package ${PROJECT_BINARY_DIR}/${site}/rigfit)
file(RELATIVE_PATH to_library /${site}/rigfit /lib)

rigfit_sources(sources .)
nanobind_add_module(rigfit_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
set_target_properties(rigfit_python PROPERTIES OUTPUT_NAME __init__ LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(rigfit_python PRIVATE rigfit_core)
rigfit_search_beside(rigfit_python ${to_library})

# Neither does any work for each pixel, and both compile in half the time like this.
target_compile_options(rigfit_python PRIVATE -O1)
target_compile_options(nanobind-static-abi3 PRIVATE -O1)

nanobind_add_stub(rigfit_stubs MODULE rigfit OUTPUT ${package}/__init__.pyi MARKER_FILE ${package}/py.typed
  PYTHON_PATH ${package}/.. DEPENDS rigfit_python)
add_dependencies(product rigfit_stubs)

install(TARGETS rigfit_python DESTINATION ${site}/rigfit)
install(FILES ${package}/__init__.pyi ${package}/py.typed DESTINATION ${site}/rigfit)
