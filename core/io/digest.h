#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <string_view>

#include "core/io/input_log.h"

// Checksums that tell content apart. They are no defence against someone who wants two files to look alike.
namespace rigfit {

using Digest = std::uint64_t;
constexpr Digest kUnknownDigest = 0;

Digest digest_of_bytes(std::string_view bytes);

// Of a file's bytes or a folder's names; unknown if it cannot be read, or no longer has this stamp. A job may read
// little of a large file, so beyond 32 MiB this takes its time and samples of it.
Digest digest_of_path(const std::filesystem::path& path, const FileStamp& stamp);

// For files that many inputs share. Several threads may use it.
class DigestCache {
 public:
  Digest of(const std::filesystem::path& path, const FileStamp& stamp);

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, std::pair<FileStamp, Digest>> known_;
};

}  // namespace rigfit
