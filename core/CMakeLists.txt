find_package(embree 4 REQUIRED CONFIG)
find_package(libdeflate REQUIRED CONFIG)

rigfit_sources(sources base geometry robot io)
add_library(rigfit_core SHARED ${sources})
set_target_properties(rigfit_core PROPERTIES OUTPUT_NAME rigfit)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS RIGFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(rigfit_core
  PUBLIC rigfit_options Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE TBB::tbb embree libdeflate::libdeflate_shared ${CMAKE_DL_LIBS})
