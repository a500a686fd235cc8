#include "core/io/settings_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/io/json_input.h"

namespace rigfit {

std::string_view default_settings_text();  // config/settings.jsonc, compiled in

namespace {

// Every setting and section by its whole dotted name.
void list_names(const Json& section, const std::string& prefix, std::vector<std::string>& names) {
  for (const auto& [key, value] : section.items()) {
    names.push_back(prefix + key);
    if (value.is_object()) list_names(value, prefix + key + ".", names);
  }
}

// Suggests the nearest name in the same section, or else a setting of that name in another.
[[noreturn]] void refuse_unknown(const JsonInput& member, const std::string& prefix, const Json& defaults) {
  std::vector<std::string> names;
  list_names(defaults, "", names);
  const auto distance = [&](const std::string& name) {
    const std::size_t leaf = name.rfind('.') + 1;
    return std::pair(edit_distance(lower_case(member.key()), name.substr(leaf)), name.substr(0, leaf) != prefix);
  };
  member.fail("is not a setting", fmt::format("The nearest one is {}", *std::ranges::min_element(names, {}, distance)));
}

void overlay(Json& section, const JsonInput& given, const std::string& prefix, const Json& defaults) {
  for (const JsonInput& member : given.members()) {
    auto slot = section.begin();
    while (slot != section.end() && !same_key(slot.key(), member.key())) ++slot;
    if (slot == section.end()) refuse_unknown(member, prefix, defaults);
    if (slot->is_object()) {
      overlay(*slot, member, prefix + slot.key() + ".", defaults);
    } else if (!member.is_null()) {
      *slot = member.raw();
    }
  }
}

double metres(const JsonInput& millimetres, double lowest, double highest) {
  return millimetres.number(lowest, highest) / 1000;
}

PoseGap read_gap(const JsonInput& input) {
  return {metres(input["mm"], 0.001, 10'000), radians(input["deg"].number(0.001, 180))};
}

MountPriors read_mount(const JsonInput& input) {
  return {.start = read_gap(input["start_error"]),
          .depth_scale = input["depth_scale"].number(1e-6, 0.2),
          .depth_offset = metres(input["depth_offset_mm"], 1e-3, 100),
          .disparity_bias = metres(input["disparity_bias_mm_at_1m"], 1e-3, 100),
          .disparity_warp = metres(input["disparity_warp_mm_at_1m"], 1e-3, 100)};
}

SurfaceSettings read_surface(const JsonInput& input) {
  return {.frames = input["frames"].integer(1, 64),
          .cells_per_view = input["cells_per_view"].integer(1000, 1'000'000),
          .points_per_view = input["points_per_view"].integer(100, 50'000),
          .max_depth = input["max_depth_m"].number(0.05, 50),
          .robot_margin = metres(input["robot_margin_mm"], 0, 1000),
          .tool_margin = metres(input["tool_margin_mm"], 0, 1000),
          .max_iterations = input["max_iterations"].integer(1, 500),
          .independent_share = input["independent_share"].number(1e-4, 1),
          .fixed = read_mount(input["fixed_camera"]),
          .wrist = read_mount(input["wrist_camera"]),
          .link_error = read_gap(input["link_error"]),
          .tool_error = read_gap(input["tool_error"]),
          .shell_error = metres(input["shell_error_mm"], 1e-3, 100),
          .joint_error = radians(input["joint_error_deg"].number(1e-6, 1)),
          .time_offset = input["time_offset_ms"].number(1e-3, 500) / 1000,
          .camera_time_offset = input["camera_time_offset_ms"].number(1e-3, 500) / 1000,
          .focal_error = input["focal_error"].number(1e-6, 0.5),
          .picture_frames = input["picture_frames"].integer(4, 64),
          .promise_sigmas = input["promise_sigmas"].number(2, 100),
          .max_conflict = input["max_conflict"].number(0, 0.5)};
}

ChamferSampling read_sampling(const JsonInput& input) {
  return {.frames = input["frames"].integer(1, 64),
          .stride = input["stride"].integer(1, 256),
          .max_depth = input["max_depth_m"].number(0.05, 50),
          .keep = input["keep"].number(0.01, 1)};
}

ChamferSettings read_chamfer(const JsonInput& input) {
  return {.sampling = read_sampling(input),
          .points_per_view = input["points_per_view"].integer(1, 200'000),
          .steps = input["steps"].integer(1, 100'000),
          .learning_rate = input["learning_rate"].number(1e-6, 0.1),
          .huber = metres(input["huber_mm"], 0, 1000),
          .soft_trimming = input["soft_trimming"].flag(),
          .frames_by_pose_variety = input["frames_by_pose_variety"].flag(),
          .prior_near_start = input["prior_near_start"].flag(),
          .mask_gripper = input["mask_gripper"].flag(),
          .correct_wrist_depth = input["correct_wrist_depth"].flag(),
          .prior_weight = metres(input["prior_weight_mm"], 0.001, 10'000)};
}

LoadedSettings over_defaults(const JsonInput& given) {
  const JsonInput defaults = JsonInput::parse(default_settings_text(), "config/settings.jsonc");
  const auto record = std::make_shared<Json>(defaults.raw());
  overlay(*record, given, "", defaults.raw());
  const JsonInput input = JsonInput::parse(record->dump(), given.file());
  return {{.surface = read_surface(input["surface"]),
           .chamfer = read_chamfer(input["chamfer"]),
           .measure = read_sampling(input["measure"])},
          record};
}

}  // namespace

LoadedSettings load_settings(const std::filesystem::path& file) {
  return file.empty() ? parse_settings("{}", "config/settings.jsonc") : over_defaults(JsonInput::read(file));
}

LoadedSettings parse_settings(std::string_view text, const std::filesystem::path& origin) {
  return over_defaults(JsonInput::parse(text, origin));
}

}  // namespace rigfit
