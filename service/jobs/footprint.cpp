#include "service/jobs/footprint.h"

#include "core/base/module.h"
#include "service/jobs/wire.h"

namespace rigfit::batch {
namespace {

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

bool has_changed(const Footprint& footprint, const std::string& input) {
  const std::string inside = input + "/";
  std::string stamps;
  for (const std::string& name : footprint.names)
    put_stamp(stamps, stamp_of(name.starts_with('/') ? name : inside + name));
  return digest_of(stamps) != footprint.digest;
}

bool has_changed(const ResultFacts& result, const std::string& out) {
  return stamp_of(std::filesystem::path(out) / result.file).nanoseconds != result.written;
}

}  // namespace rigfit::batch
