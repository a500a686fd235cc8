#include "service/jobs/footprint.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/module.h"
#include "core/base/parallel.h"
#include "core/io/stamp_at.h"
#include "service/jobs/wire.h"

namespace rigfit::batch {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNeighbours = 32;

class Stamps {
 public:
  void add(const FileStamp& stamp) {
    for (const std::int64_t number : {stamp.size, stamp.nanoseconds, stamp.mode}) stamps_ += encode(number);
    if (S_ISREG(stamp.mode)) touches_ += encode(stamp.touched);  // a folder's changes when it is renamed
  }

  Footprint footprint(std::vector<std::string> names = {}) const {
    return {std::move(names), digest_of(stamps_), digest_of(touches_)};
  }

 private:
  std::string stamps_;
  std::string touches_;
};

}  // namespace

Footprint footprint_of(const InputLog& log, const std::string& input) {
  // Only a worker's first job reads rigfit's own data, and the version stands for it.
  static const std::string own_data = shared_file("");
  const std::string inside = input + "/";
  std::vector<std::string> names;
  Stamps stamps;
  for (const auto& [path, stamp] : log.stamps()) {
    if (path.starts_with(own_data)) continue;
    names.push_back(path == input ? "." : path.substr(path.starts_with(inside) ? inside.size() : 0));
    stamps.add(stamp);
  }
  return stamps.footprint(std::move(names));
}

bool has_changed(const ResultFacts& result, const std::string& out) {
  return stamp_at(AT_FDCWD, (out + '/' + result.file).c_str()).nanoseconds != result.written;
}

fs::path result_folder_of(const ResultFacts& result, const std::string& out) {
  return result.file.empty() ? "" : out + '/' + result.file.substr(0, result.file.rfind('/'));
}

bool FootprintCheck::has_changed(Footprint& footprint, const std::string& input, const fs::path& result_folder) {
  const Footprint now = digests_now(footprint.names, input);
  return now.digest != footprint.digest || !is_same(footprint, now, input, result_folder);
}

bool FootprintCheck::is_copy(Footprint& footprint, const std::string& input, const fs::path& result_folder) {
  return is_same(footprint, digests_now(footprint.names, input), input, result_folder);
}

Footprint FootprintCheck::digests_now(const std::vector<std::string>& names, const std::string& input) {
  const int folder = open(input.c_str(), O_PATH | O_CLOEXEC);  // if that fails, all in it counts as absent
  Stamps stamps;
  for (const std::string& name : names) {
    if (name.starts_with('/')) {
      const auto [entry, is_new] = outside_.try_emplace(name);
      if (is_new) entry->second = stamp_of(name);
      stamps.add(entry->second);
    } else {
      stamps.add(stamp_at(folder, name.empty() ? "." : name.c_str()));
    }
  }
  if (folder >= 0) close(folder);
  return stamps.footprint();
}

bool FootprintCheck::is_same(Footprint& footprint, const Footprint& now, const std::string& input,
                             const fs::path& result_folder) {
  const bool stamps_tell = now.digest == footprint.digest && (now.touches == footprint.touches || !footprint.touches);
  if (!stamps_tell) {
    std::optional<SourceRecord> record = result_folder.empty() ? std::nullopt : SourceRecord::read(result_folder);
    std::error_code error;
    const fs::path real = fs::canonical(input, error);
    if (!record || error || record->compare_with(real, SourceRecord::Extent::everything, digests_).any()) return false;
  }
  footprint.digest = now.digest;
  footprint.touches = now.touches;
  return true;
}

void check_in_parallel(std::size_t count, const std::function<void(std::size_t, FootprintCheck&)>& body) {
  DigestCache digests;
  parallel_for((count + kNeighbours - 1) / kNeighbours, [&](std::size_t run) {
    FootprintCheck check(digests);
    for (std::size_t i = run * kNeighbours; i < std::min(count, (run + 1) * kNeighbours); ++i) body(i, check);
  });
}

}  // namespace rigfit::batch
