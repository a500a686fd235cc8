#pragma once

#include <filesystem>
#include <memory>

#include "core/depth/settings.h"
#include "core/io/json_output.h"

namespace rigfit {

struct LoadedSettings {
  Settings values;
  std::shared_ptr<const Json> record;  // every setting in force, in the file's form, for results
};

// The defaults of config/settings.jsonc, with those that `file` gives in their place. `file` may be empty.
// Throws InputError for an unknown setting or a value out of range.
LoadedSettings load_settings(const std::filesystem::path& file = {});

// The same from text, such as a stored record. Errors name `origin`.
LoadedSettings parse_settings(std::string_view text, const std::filesystem::path& origin);

}  // namespace rigfit
