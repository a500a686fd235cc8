#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/io/depth/intrinsics.h"
#include "core/io/depth/read_options.h"

namespace rigfit {

// Finds an episode's intrinsics: in the file that the user names, or else in an intrinsics.json in its folder; then in
// the recording itself; then, unless one was named, in an intrinsics.json in a folder above.
class DroidIntrinsics {
 public:
  DroidIntrinsics(std::filesystem::path folder, std::string uuid, const ReadOptions& options);

  // `recorded` is the lens in trajectory.h5, if it has one. Throws CameraError if there is none anywhere.
  Intrinsics of(const std::string& serial, const std::optional<Pinhole>& recorded) const;

 private:
  std::optional<Intrinsics> look_in(const std::filesystem::path& file, const std::string& serial) const;
  bool lacks_uuid() const;

  std::filesystem::path folder_;
  std::string uuid_;
  const ReadOptions& options_;
};

}  // namespace rigfit
