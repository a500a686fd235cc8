#include <dlfcn.h>

#include <cstdint>

#include "core/base/module.h"
#include "core/io/arrays/bytes.h"
#include "tests/fuzz/readers.h"

extern "C" const rigfit::ZipModule* rigfit_module();

// The reader of archives is compiled into this program, so that it is instrumented too.
void* rigfit::module_entry(const std::string& name) {
  if (name == "zip") return reinterpret_cast<void*>(rigfit_module);
  const std::filesystem::path file = shared_file("../../lib/rigfit/" + name + ".so");
  return dlsym(dlopen(file.c_str(), RTLD_LAZY), "rigfit_module");
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  rigfit::fuzz::read_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
