#include "service/jobs/footprint.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/module.h"
#include "core/base/parallel.h"
#include "core/io/stamp_at.h"
#include "service/jobs/wire.h"

namespace rigfit::batch {
namespace {

constexpr std::size_t kInputsInAPart = 2048;
constexpr std::size_t kNeighbours = 32;

void put_stamp(std::string& bytes, const FileStamp& stamp) {
  for (const std::int64_t number : {stamp.size, stamp.nanoseconds, stamp.mode}) wire::put(bytes, number);
}

}  // namespace

Footprint footprint_of(const InputLog& log, const std::string& input) {
  // Only a worker's first job reads rigfit's own data, and the version stands for it.
  static const std::string own_data = shared_file("");
  const std::string inside = input + "/";
  Footprint footprint;
  std::string stamps;
  for (const auto& [path, stamp] : log.stamps()) {
    if (path.starts_with(own_data)) continue;
    footprint.names.push_back(path == input ? "." : path.substr(path.starts_with(inside) ? inside.size() : 0));
    put_stamp(stamps, stamp);
  }
  footprint.digest = digest_of(stamps);
  return footprint;
}

bool has_changed(const ResultFacts& result, const std::string& out) {
  return stamp_at(AT_FDCWD, (out + '/' + result.file).c_str()).nanoseconds != result.written;
}

bool FootprintCheck::has_changed(const Footprint& footprint, const std::string& input) {
  const int folder = open(input.c_str(), O_PATH | O_CLOEXEC);  // if that fails, all in it counts as absent
  std::string stamps;
  for (const std::string& name : footprint.names) {
    if (name.starts_with('/')) {
      const auto [entry, is_new] = outside_.try_emplace(name);
      if (is_new) entry->second = stamp_of(name);
      put_stamp(stamps, entry->second);
    } else {
      put_stamp(stamps, stamp_at(folder, name.empty() ? "." : name.c_str()));
    }
  }
  if (folder >= 0) close(folder);
  return digest_of(stamps) != footprint.digest;
}

void check_in_parallel(std::size_t count, const std::function<void(std::size_t, FootprintCheck&)>& body) {
  parallel_for((count + kNeighbours - 1) / kNeighbours, [&](std::size_t run) {
    FootprintCheck check;
    for (std::size_t i = run * kNeighbours; i < std::min(count, (run + 1) * kNeighbours); ++i) body(i, check);
  });
}

std::vector<std::span<const Input>> in_parts(std::span<const Input> inputs) {
  std::vector<std::span<const Input>> parts;
  for (; !inputs.empty(); inputs = inputs.subspan(parts.back().size())) {
    parts.push_back(inputs.first(std::min(kInputsInAPart, inputs.size())));
  }
  return parts;
}

}  // namespace rigfit::batch
