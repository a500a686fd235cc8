# Choices that CMake needs before project().
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_CUDA_ARCHITECTURES 80-real 90-real 100 CACHE STRING "A100, H100 and B200; later cards compile the PTX")
if(DEFINED ENV{CXX})
  set(CMAKE_CUDA_HOST_COMPILER $ENV{CXX} CACHE STRING "")
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()
