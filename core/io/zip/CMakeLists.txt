find_library(ZIP_LIBRARY zip REQUIRED)
find_package(ZLIB REQUIRED)

rigfit_module(zip zip_entries.cpp)
target_link_libraries(rigfit_zip PRIVATE ${ZIP_LIBRARY} ZLIB::ZLIB libdeflate::libdeflate_shared)
