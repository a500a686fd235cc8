#include <fmt/format.h>

#include "core/chamfer/chamfer_method.h"
#include "core/solve/surface_method.h"
#include "rigfit/error.h"

namespace rigfit {

const Method& find_method(const std::string& name) {
  if (name == "surface") return surface::method();
  if (name == "chamfer") return chamfer::method();
  throw InputError(fmt::format("\"{}\" is not a method", name), "Give surface or chamfer");
}

}  // namespace rigfit
