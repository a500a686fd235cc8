#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/io/depth/intrinsics.h"

namespace rigfit {

class JsonCache;

// Finds an episode's intrinsics: in the file that the user names; or else in an intrinsics.json in its folder, in the
// recording itself, or in an intrinsics.json in a folder above.
class DroidIntrinsics {
 public:
  DroidIntrinsics(std::filesystem::path folder, std::string uuid, std::filesystem::path named_file, JsonCache* cache);

  // `recorded` is the lens in trajectory.h5, if it has one. Throws InputError if there is none anywhere.
  Intrinsics of(const std::string& serial, const std::optional<Pinhole>& recorded);

 private:
  std::optional<Intrinsics> look_in(const std::filesystem::path& file, const std::string& serial);

  std::filesystem::path folder_;
  std::string uuid_;
  std::filesystem::path named_file_;
  JsonCache* cache_;  // may be null
  std::map<std::filesystem::path, JsonInput> parsed_;
};

}  // namespace rigfit
