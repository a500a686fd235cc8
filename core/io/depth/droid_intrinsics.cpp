#include "core/io/depth/droid_intrinsics.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/json_cache.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr Intrinsics::Size kRecordedSize{1280, 720};
constexpr const char* kFileName = "intrinsics.json";

}  // namespace

DroidIntrinsics::DroidIntrinsics(fs::path folder, std::string uuid, fs::path named_file, JsonCache* cache)
    : folder_(std::move(folder)), uuid_(std::move(uuid)), named_file_(std::move(named_file)), cache_(cache) {}

std::optional<Intrinsics> DroidIntrinsics::look_in(const fs::path& file, const std::string& serial) {
  note_input(file);
  if (std::error_code error; file != named_file_ && !fs::exists(file, error)) return std::nullopt;
  if (!parsed_.contains(file)) parsed_.emplace(file, cache_ ? cache_->read(file) : JsonInput::read(file));
  const JsonInput& root = parsed_.at(file);
  const auto entry = root.find(uuid_).value_or(root).find(serial);
  if (!entry) return std::nullopt;
  const JsonInput matrix = entry->is_object() ? entry->find("K").value_or(*entry) : *entry;
  Intrinsics intrinsics = read_intrinsics(matrix.is_object() ? matrix["cameraMatrix"] : matrix, *entry);
  intrinsics.typical_size = kRecordedSize;
  return intrinsics;
}

Intrinsics DroidIntrinsics::of(const std::string& serial, const std::optional<Pinhole>& recorded) {
  const fs::path first =
      named_file_.empty() ? find_entry(folder_, kFileName).value_or(folder_ / kFileName) : named_file_;
  if (const auto found = look_in(first, serial)) return *found;
  if (named_file_.empty()) {
    if (recorded) return {.lens = *recorded, .typical_size = kRecordedSize, .origin = folder_ / "trajectory.h5"};
    for (fs::path above = (fs::absolute(folder_) / "").lexically_normal().parent_path(); above.has_relative_path();) {
      above = above.parent_path();
      if (const auto found = look_in(above / kFileName, serial)) return *found;
    }
  }
  throw InputError(first,
                   parsed_.contains(first)
                       ? fmt::format("has no intrinsics for camera {} of {}", serial, uuid_)
                       : fmt::format("is missing, and camera {} has intrinsics nowhere else", serial),
                   "Put the intrinsics.json of DROID's calibration release (huggingface.co/KarlP/droid) in this folder "
                   "or one above, or name it with --intrinsics");
}

}  // namespace rigfit
