# Gives a target LibTorch, from conda-forge or from the folder of PyTorch's wheel. Torch's own package file is not
# used: it wants the headers of every CUDA library and rewrites the compiler's flags.
function(rigfit_link_libtorch target)
  find_path(TORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
  find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
  cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH folder)
  target_include_directories(${target} SYSTEM PRIVATE ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
  target_link_libraries(${target} PRIVATE ${TORCH_CPU_LIBRARY} ${folder}/libc10.so)
  if(EXISTS ${folder}/libtorch_cuda.so)
    find_package(CUDAToolkit REQUIRED)
    target_compile_definitions(${target} PRIVATE RIGFIT_CUDA_TORCH)
    target_link_libraries(${target} PRIVATE ${folder}/libtorch_cuda.so ${folder}/libc10_cuda.so CUDA::cudart)
  endif()
  # The time is spent inside LibTorch and the objective, and its headers are slow to optimise.
  target_compile_options(${target} PRIVATE -O1)
endfunction()
