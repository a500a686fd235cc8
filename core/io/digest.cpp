#include "core/io/digest.h"

#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/io/c_stream.h"
#include "core/io/files.h"
#include "rigfit/error.h"

namespace rigfit {
namespace fs = std::filesystem;
namespace {

constexpr std::int64_t kBlockBytes = 64 << 10;
constexpr std::int64_t kMostBlocks = 512;
constexpr std::int64_t kSampledBlocks = 64;
constexpr std::size_t kMaxKnownFiles = 1024;

class Checksums {
 public:
  void add(std::string_view bytes) {
    crc_ = libdeflate_crc32(crc_, bytes.data(), bytes.size());
    adler_ = libdeflate_adler32(adler_, bytes.data(), bytes.size());
  }
  Digest digest() const { return Digest(crc_) << 32 | adler_; }

 private:
  std::uint32_t crc_ = 0;
  std::uint32_t adler_ = 1;
};

Digest digest_of_file(const fs::path& file, const FileStamp& stamp) {
  const Stream stream(std::fopen(file.c_str(), "rbe"));
  if (!stream) return kUnknownDigest;
  const std::int64_t blocks = (stamp.size + kBlockBytes - 1) / kBlockBytes;
  const std::int64_t taken = blocks > kMostBlocks ? kSampledBlocks : blocks;
  Checksums sums;
  if (taken < blocks) sums.add(std::to_string(stamp.nanoseconds));
  std::array<char, kBlockBytes> block;
  for (std::int64_t i = 0; i < taken; ++i) {
    const std::int64_t start = i * (blocks - 1) / std::max<std::int64_t>(taken - 1, 1) * kBlockBytes;
    const ssize_t size = pread(fileno(stream.get()), block.data(), block.size(), start);
    if (size != std::min(kBlockBytes, stamp.size - start)) return kUnknownDigest;
    sums.add({block.data(), std::size_t(size)});
  }
  return sums.digest();
}

Digest digest_of_folder(const fs::path& folder) {
  Checksums sums;
  try {
    for (const fs::path& entry : list_folder(folder)) sums.add(entry.filename().native() + '/');
  } catch (const InputError&) {
    return kUnknownDigest;
  }
  return sums.digest();
}

}  // namespace

Digest digest_of_bytes(std::string_view bytes) {
  Checksums sums;
  if (!bytes.empty()) sums.add(bytes);
  return sums.digest();
}

Digest digest_of_path(const fs::path& path, const FileStamp& stamp) {
  if (!S_ISREG(stamp.mode) && !S_ISDIR(stamp.mode)) return kUnknownDigest;
  const Digest digest = S_ISDIR(stamp.mode) ? digest_of_folder(path) : digest_of_file(path, stamp);
  return stamp_of(path) == stamp ? digest : kUnknownDigest;
}

Digest DigestCache::of(const fs::path& path, const FileStamp& stamp) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = known_.find(path); known != known_.end() && known->second.first == stamp) {
      return known->second.second;
    }
  }
  const Digest digest = digest_of_path(path, stamp);
  const std::scoped_lock lock(mutex_);
  if (known_.size() == kMaxKnownFiles) known_.clear();
  if (digest != kUnknownDigest) known_[path] = {stamp, digest};
  return digest;
}

}  // namespace rigfit
