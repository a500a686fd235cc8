#include "core/base/module.h"

#include <dlfcn.h>

#include <stdexcept>

namespace rigfit {
namespace {

std::filesystem::path library_folder() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&library_folder), &info);
  return std::filesystem::canonical(info.dli_fname).parent_path();
}

}  // namespace

std::filesystem::path shared_file(const std::string& name) {
  return library_folder().parent_path() / "share" / "rigfit" / name;
}

void* module_entry(const std::string& name) {
  const std::filesystem::path file = library_folder() / "rigfit" / (name + ".so");
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = handle ? dlsym(handle, "rigfit_module") : nullptr;
  if (!entry) throw std::runtime_error(std::string("cannot load a part of rigfit; build it again: ") + dlerror());
  return entry;
}

}  // namespace rigfit
