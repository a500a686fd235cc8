#include "core/io/depth/session_reader.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/depth/camera_faults.h"
#include "core/io/depth/droid_session.h"
#include "core/io/depth/hdf5_file.h"
#include "core/io/depth/release_file.h"
#include "core/io/depth/rig_session.h"
#include "core/io/files.h"
#include "core/io/input_log.h"
#include "core/io/keyed_json.h"

namespace rigfit {
namespace fs = std::filesystem;
namespace {

constexpr std::array kMainFiles{"session.json", "trajectory.h5"};

Session read_any_session(const fs::path& file, const ReadOptions& options) {
  if (extension_of(file) != ".json") return read_droid_session(file, options);
  if (!options.intrinsics.empty()) {
    throw InputError(file, "gives its cameras' intrinsics itself", "Leave out --intrinsics, and change K there");
  }
  return read_rig_session(file, options);
}

// Frames are read later, and on any thread.
void log_frames(Session& session, InputLog* log) {
  for (DepthStream& stream : session.depth) {
    if (!stream.read) continue;
    stream.read = [log, read = std::move(stream.read)](int frame) {
      const InputLog::Scope scope(log);
      return read(frame);
    };
  }
  for (PictureStream& stream : session.pictures) {
    if (!stream.read) continue;
    stream.read = [log, read = std::move(stream.read)](std::span<const int> frames, const auto& visit) {
      const InputLog::Scope scope(log);
      read(frames, visit);
    };
  }
}

}  // namespace

fs::path session_file(const fs::path& path) {
  if (std::error_code error; fs::is_regular_file(path, error)) return path;
  for (const char* name : kMainFiles) {
    if (const auto file = find_entry(path, name)) return *file;
  }
  throw InputError(
      path, "holds neither trajectory.h5 nor session.json",
      "Give the folder of one session, and copy the file again if it is missing. For a dataset, use nightly");
}

fs::path session_identity(const fs::path& path) {
  const bool is_main_file = !fs::is_directory(path) && std::ranges::count(kMainFiles, lower_case(path.filename())) > 0;
  return is_main_file ? fs::absolute(path).parent_path() : path;
}

Session read_session(const fs::path& path, ReadOptions options) {
  JsonCache own_cache;
  if (!options.cache) options.cache = &own_cache;
  if (!options.faults) options.faults = std::make_shared<CameraFaults>();
  Session session = read_any_session(session_file(path), options);
  if (std::ranges::none_of(session.pictures, [](const PictureStream& stream) { return bool(stream.read); })) {
    session.pictures.clear();
  }
  if (!options.starts.empty()) apply_release_starts(session, options);
  if (InputLog* log = InputLog::current()) log_frames(session, log);
  return session;
}

std::string read_scene_id(const fs::path& path) {
  const fs::path file = session_file(path);
  if (extension_of(file) != ".json") return Hdf5File(file).label("scene_id");
  const auto id = JsonInput::read(file).find("scene_id");
  if (id && id->is_number()) return std::to_string(std::llround(id->number()));
  return id && id->is_text() ? id->text() : "";
}

}  // namespace rigfit
