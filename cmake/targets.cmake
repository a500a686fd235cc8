# What every target shares, and the kinds of target that the project has.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(RIGFIT_SHARE_DIRECTORY ${PROJECT_BINARY_DIR}/share/rigfit)

# -O2 compiles Eigen much sooner than -O3, and the hot loops are vectorised by hand.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_library(rigfit_options INTERFACE)
target_include_directories(rigfit_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_options(rigfit_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Werror;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-semantic-interposition>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xptxas=--warn-on-spills>")

# Every C++ file under the given paths, which are relative to the calling folder.
function(rigfit_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Lets an installed target find our other parts from where it lies, in the build tree too. If the two paths differed,
# CMake would pad the first with empty entries, and the loader takes those for the working directory.
function(rigfit_search_beside target)
  list(TRANSFORM ARGN PREPEND $ORIGIN/ OUTPUT_VARIABLE folders)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${folders}")
endfunction()

# A part with libraries that are slow to load. It becomes lib/rigfit/<name>.so: see core/base/module.h.
function(rigfit_module name)
  add_library(rigfit_${name} SHARED ${ARGN})
  set_target_properties(rigfit_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rigfit)
  target_link_libraries(rigfit_${name} PUBLIC rigfit_core)
  add_dependencies(product rigfit_${name})
  rigfit_search_beside(rigfit_${name} . ..)
  install(TARGETS rigfit_${name} DESTINATION lib/rigfit)
endfunction()

# Compiles a text file into a target as `std::string_view rigfit::<function>()`.
function(rigfit_embed_text target function file)
  file(READ ${file} text)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
    "#include <string_view>\nnamespace rigfit {\nstd::string_view @function@() { return R\"text(@text@)text\"; }\n}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()
