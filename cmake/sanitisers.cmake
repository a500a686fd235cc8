# The builds of `./dev sanitise`. RIGFIT_SANITISERS is what to pass to -fsanitize=.
add_library(sanitiser_options OBJECT ${PROJECT_SOURCE_DIR}/tests/sanitisers/options.cpp)
target_compile_definitions(sanitiser_options PRIVATE RIGFIT_REPORTS="${PROJECT_BINARY_DIR}/reports/report")
set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
link_libraries($<BUILD_LOCAL_INTERFACE:$<${is_program}:$<TARGET_OBJECTS:sanitiser_options>>>)
# The sanitisers have the threads' functions too, so the linker would drop the real library, which libstdc++ looks for.
add_link_options(LINKER:--push-state,--no-as-needed,-lpthread,--pop-state)

# The sanitisers bring false warnings; the ordinary build checks for true ones.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -w -DNDEBUG -fno-omit-frame-pointer -fsanitize=${RIGFIT_SANITISERS}")
if(RIGFIT_SANITISERS MATCHES undefined)
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -fsanitize-trap=all -D_GLIBCXX_ASSERTIONS")
endif()
