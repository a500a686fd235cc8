#include "core/io/depth/droid_depth.h"

#include <fmt/format.h>

#include <charconv>

#include "core/base/error.h"
#include "core/io/depth/png_stream.h"
#include "core/io/files.h"
#include "core/io/input_log.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

std::map<int, fs::path> list_depth_files(const fs::path& folder, std::size_t rows) {
  std::map<int, fs::path> files;
  note_input(folder);
  if (std::error_code error; !fs::is_directory(folder, error)) return files;
  for (const fs::path& file : list_folder(folder)) {
    const std::string stem = file.stem();
    unsigned row = 0;
    const auto [end, error] = std::from_chars(stem.data(), stem.data() + stem.size(), row);
    if (extension_of(file) != ".png" || error != std::errc() || end != stem.data() + stem.size()) continue;
    if (row >= rows) {
      throw InputError(file, fmt::format("is named for row {}, but the trajectory has {} rows", row, rows),
                       "Name each depth file for its row of trajectory.h5, counting from 0");
    }
    if (!files.emplace(row, file).second) {
      throw InputError(file, "is for the same row as " + files[int(row)].filename().string(), "Keep one of them");
    }
  }
  return files;
}

std::optional<DepthSource> find_exported_depth(const DroidEpisode& episode, const DroidTrajectory::Camera& camera) {
  const fs::path folder = find_entry(episode.folder, "depth").value_or(episode.folder / "depth") / camera.serial;
  std::map<int, fs::path> files = list_depth_files(folder, camera.delays.size());
  if (files.empty()) return std::nullopt;
  DepthSource source{.kind = "png", .path = folder};
  for (const auto& entry : files) source.rows.push_back(entry.first);
  source.read = png_reader(std::move(files), episode.intrinsics.of(camera.serial, camera.lens), 0.001);
  return source;
}

}  // namespace

std::optional<DepthSource> find_droid_depth(const DroidEpisode& episode, const DroidTrajectory::Camera& camera) {
  if (auto exported = find_exported_depth(episode, camera)) return exported;
  return std::nullopt;
}

}  // namespace rigfit
