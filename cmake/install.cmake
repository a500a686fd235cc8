# `cmake --install`: the same bin, lib and share as in the build tree, and what other CMake projects need.
# Modules install themselves: see rigfit_module.
include(CMakePackageConfigHelpers)

install(TARGETS rigfit DESTINATION bin)
install(DIRECTORY ${RIGFIT_SHARE_DIRECTORY} DESTINATION share)

target_compile_features(rigfit_core INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
set_target_properties(rigfit_core PROPERTIES EXPORT_NAME rigfit)
install(TARGETS rigfit_core EXPORT rigfit-targets DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/rigfit DESTINATION include)
install(EXPORT rigfit-targets NAMESPACE rigfit:: DESTINATION lib/cmake/rigfit)
write_basic_package_version_file(rigfit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/rigfit-config.cmake ${PROJECT_BINARY_DIR}/rigfit-config-version.cmake DESTINATION lib/cmake/rigfit)

install(FILES LICENSE NOTICE DESTINATION share/doc/rigfit)

# conda keeps a package's licence texts in its cache, at the place that the environment's record of it gives.
function(rigfit_install_licence package)
  file(GLOB records $ENV{CONDA_PREFIX}/conda-meta/${package}-[0-9]*.json $ENV{PREFIX}/conda-meta/${package}-[0-9]*.json)
  if(records)
    list(GET records 0 record)
    file(READ ${record} json)
    string(JSON folder ERROR_VARIABLE ignored GET "${json}" extracted_package_dir)
  endif()
  install(CODE "
    if(EXISTS [[${folder}/info/licenses]])
      file(INSTALL [[${folder}/info/licenses/]] DESTINATION \"\${CMAKE_INSTALL_PREFIX}/share/doc/rigfit/licenses/${package}\")
    else()
      message(WARNING \"No conda cache holds the licence text of ${package}. Add it before you pass this tree on.\")
    endif()")
endfunction()

foreach(package cli11 cpp-httplib cuda-cudart-static eigen example-robot-data font-ttf-dejavu-sans-mono highfive libhwy
    libopencv nanobind nlohmann_json)
  rigfit_install_licence(${package})
endforeach()
