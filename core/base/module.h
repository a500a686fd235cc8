#pragma once

#include <filesystem>
#include <string>

namespace rigfit {

// A data file under share/rigfit, found from where the library itself lies.
std::filesystem::path shared_file(const std::string& name);

void* module_entry(const std::string& name);

// Loads lib/rigfit/<name>.so, which defines `extern "C" const Interface* rigfit_module()`. OpenCV, Ceres and LibTorch
// live in such modules, because loading them takes longer than most commands do.
template <class Interface>
const Interface& load_module(const std::string& name) {
  return *reinterpret_cast<const Interface* (*)()>(module_entry(name))();
}

}  // namespace rigfit
