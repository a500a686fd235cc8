#include "core/io/droid/layouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/base/text.h"
#include "core/io/droid/frame_rows.h"
#include "core/io/files.h"
#include "core/io/hdf5/file.h"
#include "core/io/streams/depth_array.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;
using Recorded = DroidTrajectory::Camera;

constexpr double kMillimetre = 0.001;
constexpr double kOmniWorldUnit = 10.0 / 65535;
constexpr std::string_view kPointWorldSuffix = "_depth.h5";

std::vector<fs::path> entries_of(const DroidEpisode& episode, const fs::path& folder) {
  return episode.files().is_folder(folder) ? list_folder(folder) : std::vector<fs::path>();
}

fs::path subfolder(const DroidEpisode& episode, const std::string& name) {
  return episode.files().find(episode.folder, name).value_or(episode.folder / name);
}

// Where a row has both, the array is the depth and the PNG often only a picture of it.
std::map<int, fs::path> files_by_row(const std::vector<fs::path>& entries, std::size_t rows) {
  std::map<int, fs::path> arrays;
  std::map<int, fs::path> pictures;
  for (const fs::path& file : entries) {
    const std::string stem = file.stem();
    std::size_t row = 0;
    const auto [end, error] = std::from_chars(stem.data(), stem.data() + stem.size(), row);
    const bool is_array = is_array_file(file) || is_tiff_file(file);
    if ((!is_array && extension_of(file) != ".png") || error != std::errc() || end != stem.data() + stem.size())
      continue;
    if (is_array && stem == file.parent_path().filename()) continue;  // a stack that is named for the serial
    if (row >= rows) {
      throw InputError(file, fmt::format("is named for row {}, but the trajectory has {} rows", row, rows),
                       "Name each depth file for its row of trajectory.h5, counting from 0", ErrorCode::mismatch);
    }
    if (const auto [place, is_new] = (is_array ? arrays : pictures).emplace(row, file); !is_new) {
      throw InputError(file, "is for the same row as " + place->second.filename().string(), "Keep one of them");
    }
  }
  arrays.merge(pictures);
  return arrays;
}

StoredDepth depth_in_stack(const fs::path& file, const DroidEpisode& episode, const Recorded& camera) {
  const auto array = std::make_shared<const DepthArray>(episode.files().add(file));
  const FrameRows finder(file, array->frames(), episode.trajectory_file, camera);
  const auto rows = array->labels({"rows", "indices", "frame_indices", "frame_ids"});
  const auto stamps = rows ? std::nullopt : array->labels({"timestamps"});
  const FrameOfRow frames = rows ? finder.by_numbers(*rows) : stamps ? finder.by_stamps(*stamps) : finder.in_order();
  StoredDepth stored{.kind = extension_of(file).substr(1) + "_stack", .path = file};
  for (const std::vector<bool> filled = array->filled_frames(); const auto& [row, frame] : frames) {
    if (filled[frame]) stored.frames.push_back(row);
  }
  stored.decode = [array, frames](int row) { return array->read(frames.at(row), kMillimetre); };
  return stored;
}

// depth/<serial>.npy, depth/<serial>/depth.npy, <serial>_depth.npy and the like.
std::vector<fs::path> find_stacks(const DroidEpisode& episode, const fs::path& depth_folder,
                                  const std::string& serial) {
  std::vector<fs::path> stacks;
  const auto add = [&](const fs::path& folder, const std::vector<std::string>& names) {
    for (const fs::path& file : entries_of(episode, folder)) {
      const auto is_its_name = [stem = file.stem().string()](const std::string& name) { return same_key(stem, name); };
      if (is_array_file(file) && std::ranges::any_of(names, is_its_name)) stacks.push_back(file);
    }
  };
  std::vector<std::string> names{serial + "depth", "depth" + serial};
  add(episode.folder, names);
  names.insert(names.end(), {serial, serial + "left"});
  add(depth_folder, names);
  names.insert(names.end(), {"depth", "depths", "rawdepth", "stack", "depthstack", "frames"});
  add(depth_folder / serial, names);
  return stacks;
}

// Depth that is there must not be passed over in silence for its name's sake.
void expect_no_misnamed_depth(const std::vector<fs::path>& entries) {
  for (const fs::path& file : entries) {
    if (std::ranges::count(std::array{".png", ".npy", ".npz", ".exr", ".tif", ".tiff", ".pfm"}, extension_of(file)) ==
        0)
      continue;
    throw InputError(
        file, "is not named as depth, and nothing else in its folder is",
        "Name each frame <row>.png, <row>.tif, <row>.npy or <row>.npz, counting from 0, or a whole stack depth.npy");
  }
}

std::optional<StoredDepth> find_exported(const DroidEpisode& episode, const Recorded& camera) {
  const fs::path depth_folder = subfolder(episode, "depth");
  const fs::path folder = depth_folder / camera.serial;
  const std::vector<fs::path> entries = entries_of(episode, folder);
  if (auto files = files_by_row(entries, camera.delays.size()); !files.empty()) {
    return depth_in_files(folder, std::move(files), kMillimetre);
  }
  const std::vector<fs::path> stacks = find_stacks(episode, depth_folder, camera.serial);
  if (stacks.size() > 1) throw InputError(stacks[1], "is a second stack, beside " + stacks[0].string(), "Keep one");
  if (!stacks.empty()) return depth_in_stack(stacks[0], episode, camera);
  expect_no_misnamed_depth(entries);
  return std::nullopt;
}

// PointWorld keeps the files of all episodes in one folder: depth/ as its code writes them, depth_320x180/ as
// published.
std::optional<fs::path> find_pointworld_file(const DroidEpisode& episode) {
  const std::string name = episode.uuid + std::string(kPointWorldSuffix);
  std::vector<fs::path> own;
  for (const fs::path& folder : {episode.folder, subfolder(episode, "depth")}) {
    for (const fs::path& file : entries_of(episode, folder)) {
      if (lower_case(file.filename()) == lower_case(name)) return file;
      if (lower_case(file.filename()).ends_with(kPointWorldSuffix)) own.push_back(file);
    }
  }
  if (own.size() == 1) return own[0];
  for (const fs::path& above : folders_above(episode.folder)) {
    for (const fs::path& file : {above / name, above / "depth" / name, above / "depth_320x180" / name}) {
      if (episode.files().exists(file)) return file;
    }
  }
  return std::nullopt;
}

std::optional<StoredDepth> find_pointworld(const DroidEpisode& episode, const Recorded& camera) {
  const std::optional<fs::path> path = find_pointworld_file(episode);
  if (!path) return std::nullopt;
  const Hdf5File file(episode.files().add(*path));
  const std::vector<std::string> groups = file.names_in("/");
  const auto group =
      std::ranges::find(groups, camera.serial, [](const auto& name) { return name.substr(0, name.find('+')); });
  if (group == groups.end()) return std::nullopt;
  const std::string dataset = *group + "/depth";
  const StackShape shape = stack_shape(file.shape(dataset), *path);
  const FrameRows finder(*path, shape.frames, episode.trajectory_file, camera);
  const std::string stamps = *group + "/timestamps";
  const FrameOfRow frames = file.has(stamps) ? finder.by_stamps(file.read(stamps, 1).values) : finder.in_order();
  StoredDepth stored{.kind = "pointworld", .path = *path};
  for (const auto& entry : frames) stored.frames.push_back(entry.first);
  stored.decode = [path = *path, dataset, shape, frames](int row) {
    const Hdf5File::Slice slice = Hdf5File(path).read_slice(dataset, frames.at(row), shape.pixels());
    DepthImage image{.width = shape.width, .height = shape.height};
    set_depth_values(image, slice.values, slice.were_integers, kMillimetre);
    return image;
  };
  return stored;
}

std::optional<StoredDepth> find_omniworld(const DroidEpisode& episode, const Recorded& camera) {
  const fs::path folder = subfolder(episode, "foundation_stereo") / camera.serial;
  std::map<int, fs::path> files = files_by_row(entries_of(episode, folder), camera.delays.size());
  if (files.empty()) return std::nullopt;
  StoredDepth stored = depth_in_files(folder, std::move(files), kOmniWorldUnit);
  stored.kind = "omniworld";
  stored.to_millimetres = true;  // its finer steps hold only noise, and would make the poses differ from a PNG's
  return stored;
}

}  // namespace

std::optional<StoredDepth> find_stored_depth(const DroidEpisode& episode, const Recorded& camera) {
  for (const auto find : {find_exported, find_pointworld, find_omniworld}) {
    if (std::optional<StoredDepth> stored = find(episode, camera); stored && !stored->frames.empty()) return stored;
  }
  return std::nullopt;
}

}  // namespace rigfit
