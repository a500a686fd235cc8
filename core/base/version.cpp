#include "rigfit/version.h"

namespace rigfit {

std::string version() { return RIGFIT_VERSION; }

}  // namespace rigfit
