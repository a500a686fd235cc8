#pragma once

#include <mutex>

#include "core/io/input_log.h"
#include "core/io/json_input.h"

namespace rigfit {

// Keeps the last large JSON file parsed for as long as it is unchanged. A whole dataset shares one intrinsics.json,
// which takes longer to parse than a session does to solve.
class JsonCache {
 public:
  JsonInput read(const std::filesystem::path& file) {
    constexpr std::int64_t kSmallestKept = 1 << 16;
    note_input(file);
    const FileStamp stamp = stamp_of(file);
    if (stamp.size < kSmallestKept) return JsonInput::read(file);
    const std::scoped_lock lock(mutex_);
    if (!kept_ || kept_->file() != file || stamp_ != stamp) {
      kept_.reset();
      kept_ = JsonInput::read(file);
      stamp_ = stamp;
    }
    return *kept_;
  }

 private:
  std::mutex mutex_;
  std::optional<JsonInput> kept_;
  FileStamp stamp_;
};

}  // namespace rigfit
