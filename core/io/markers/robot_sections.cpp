#include "core/io/markers/robot_sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/markers/robot_file.h"
#include "core/markers/find_pose.h"
#include "rigfit/error.h"

namespace rigfit::markers {
namespace {

constexpr double kFarthest = 1e9;
constexpr std::size_t kMaxUnknownKeys = 20'000;  // ten notes on every marker

template <class Value>
Value one_of(const JsonInput& input, const std::vector<std::pair<std::string, Value>>& choices) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (same_key(name, input.text()) || same_key(name + "s", input.text())) return value;
    names.push_back(name);
  }
  input.fail(fmt::format("is \"{}\"", input.text()), fmt::format("Give one of {}", fmt::join(names, ", ")));
}

Method method_of(const JsonInput& input) {
  if (const std::optional<Method> method = find_method(input.text())) return *method;
  input.fail(fmt::format("is \"{}\"", input.text()), fmt::format("Give one of {}", fmt::join(kMethodNames, ", ")));
}

std::vector<double> test_pose(const JsonInput& input, const Robot& robot) {
  std::vector<double> values;
  for (const Variable& variable : robot.tree.variables) {
    const std::optional<JsonInput> value = input.find(variable.name);
    values.push_back(value ? value->number() * robot.unit_of(variable).size
                           : std::clamp(0.0, variable.lower, variable.upper));
  }
  return values;
}

}  // namespace

void note_unknown_keys(const JsonInput& object, const std::vector<std::string>& known, const std::string& place,
                       Robot& robot) {
  for (const JsonInput& member : object.members()) {
    if (std::ranges::any_of(known, [&](const std::string& key) { return same_key(key, member.key()); })) continue;
    if (robot.unknown_keys.size() == kMaxUnknownKeys) {
      member.fail(fmt::format("is beyond the limit of {} unknown keys", kMaxUnknownKeys), "Remove them",
                  ErrorCode::over_limit);
    }
    robot.unknown_keys.push_back(
        fmt::format(R"(the key "{}" of {} is unknown and has no effect; the nearest known key is "{}")", member.key(),
                    place, nearest_word(member.key(), known)));
  }
}

Vector3 vector_or_zero(const JsonInput& object, const std::string& key, const Unit& unit) {
  const std::optional<JsonInput> vector = object.find(key);
  if (!vector) return Vector3::Zero();
  if (vector->vector3().norm() > kFarthest) vector->fail("is absurdly large", "Check its numbers");
  return vector->vector3() * unit.size;
}

void read_settings(const JsonInput& section, Robot& robot) {
  PoseSettings& settings = robot.settings;
  std::vector<std::string> known;
  const auto setting = [&](const std::string& key) { return section.find(known.emplace_back(key)); };
  if (const auto value = setting("method")) settings.method = method_of(*value);
  if (const auto value = setting("marker_observation")) {
    settings.centres_only =
        one_of<bool>(*value, {{"corner_pose", false}, {"center_point", true}, {"centre_point", true}});
  }
  if (const auto value = setting("use_normals")) settings.use_normals = value->flag();
  if (const auto value = setting("normal_weight")) settings.normal_weight = value->number(0, 1e6) * kMillimetre;
  if (const auto value = setting("adaptive_normal_weight")) settings.adaptive_normal_weight = value->flag();
  if (const auto value = setting("robust_loss")) {
    settings.loss = one_of<Loss>(*value, {{"huber", Loss::huber},
                                          {"soft_l1", Loss::soft_l1},
                                          {"cauchy", Loss::cauchy},
                                          {"linear", Loss::linear},
                                          {"none", Loss::linear}});
  }
  if (const auto value = setting("huber_delta_mm")) settings.loss_scale = value->number(1e-3, 1e6) * kMillimetre;
  if (const auto value = setting("max_iterations")) settings.max_iterations = value->integer(1, 100000);
  if (const auto value = setting("min_cameras_per_marker")) {
    settings.min_cameras_per_marker = std::max(2, value->integer(1, kMaxCameras));  // one ray gives no point
  }
  if (const auto value = setting("per_link_method")) {
    std::vector<std::string> links;
    links.reserve(robot.tree.links.size());
    for (const Link& link : robot.tree.links) links.push_back(link.name);
    for (const JsonInput& entry : value->members()) {
      const std::optional<int> link = robot.tree.find_link(entry.key());
      if (!link) entry.fail("is not a link", fmt::format("The nearest one is {}", nearest_word(entry.key(), links)));
      settings.method_by_link[*link] = method_of(entry);
    }
  }
  note_unknown_keys(section, known, "pose_estimation", robot);
}

void read_staging(const JsonInput& document, Robot& robot) {
  Staging& staging = robot.staging;
  if (const auto info = document.find("renderingInfo")) {
    if (const auto width = info->find("width")) staging.width = width->integer(kMinPhotoSide, kMaxPhotoSide);
    if (const auto height = info->find("height")) staging.height = height->integer(kMinPhotoSide, kMaxPhotoSide);
    if (std::int64_t(staging.width) * staging.height > kMaxPhotoPixels)
      info->fail(fmt::format("is beyond the limit of {} megapixels", kMaxPhotoPixels / 1'000'000),
                 "Give a smaller size", ErrorCode::over_limit);
  }
  if (const auto positions = document.find("test_camera_positions")) {
    const std::optional<JsonInput> targets = document.find("test_camera_targets");
    if (positions->members().size() > kMaxCameras)
      positions->fail(fmt::format("are more than the limit of {}", kMaxCameras), "List fewer", ErrorCode::over_limit);
    for (const JsonInput& position : positions->members()) {
      if (position.key().find('/') != std::string::npos)
        position.fail("cannot be part of a file's name", "Leave out the slash");
      staging.cameras.push_back({position.key(), position.vector3() * robot.length.size,
                                 targets ? vector_or_zero(*targets, position.key(), robot.length) : Vector3::Zero()});
    }
  }
  if (const auto poses = document.find("robot_test_poses")) {
    for (const JsonInput& pose : poses->is_list() ? poses->elements() : poses->members()) {
      staging.poses.emplace_back(poses->is_list() ? std::to_string(staging.poses.size() + 1) : pose.key(),
                                 test_pose(pose, robot));
    }
  }
}

}  // namespace rigfit::markers
