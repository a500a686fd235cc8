#include "core/api/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/api/images.h"
#include "core/io/json_output.h"
#include "core/io/session/format.h"

namespace rigfit {
namespace {

constexpr const char* kOrigin = "the session in memory";

using ImageOfRow = std::map<int, Image>;

std::size_t count_rows(const Recording& recording) {
  std::map<std::string, std::size_t> lists{{"T_base_ee", recording.T_base_ee.size()},
                                           {"time_s", recording.time_s.size()}};
  for (const auto& [name, values] : recording.joints) lists["joint " + name] = values.size();
  for (const RecordedCamera& camera : recording.cameras) {
    lists[camera.name + "'s depth"] = camera.depth.size();
    lists[camera.name + "'s pictures"] = camera.pictures.size();
    lists[camera.name + "'s right_pictures"] = camera.right_pictures.size();
  }
  std::erase_if(lists, [](const auto& list) { return list.second == 0; });
  if (lists.empty()) return 0;
  const auto& [first, expected] = *lists.begin();
  for (const auto& [name, rows] : lists) {
    if (rows == expected) continue;
    throw InputError(kOrigin, fmt::format("has {} rows of {}, but {} of {}", expected, first, rows, name),
                     "Give each a value for every row, with an empty image where a camera has none",
                     ErrorCode::mismatch);
  }
  return expected;
}

Json camera_json(const RecordedCamera& camera) {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  return {{"mount", camera.mount},
          {"K", or_null(camera.K)},
          {"width", or_null(camera.width)},
          {"height", or_null(camera.height)},
          {"distortion", camera.distortion},
          {"baseline_m", or_null(camera.baseline_m)},
          {"guess", or_null(camera.guess)},
          {"depth_unit_m", camera.depth_unit_m},
          {"check_depth", camera.check_depth}};
}

Json frame_json(const Recording& recording, std::size_t row) {
  Json frame = Json::object();
  for (const auto& [name, values] : recording.joints) {
    if (!values.empty() && !std::isnan(values[row])) frame["joints"][name] = values[row];
  }
  if (!recording.T_base_ee.empty()) frame["T_base_ee"] = recording.T_base_ee[row];
  if (!recording.time_s.empty()) frame["time_s"] = recording.time_s[row];
  return frame;
}

Json session_json(const Recording& recording) {
  Json json{{"uuid", recording.uuid}, {"cameras", Json::object()}, {"frames", Json::array()}};
  if (!recording.robot.empty()) json["robot"] = recording.robot.string();
  if (!recording.ee_link.empty()) json["ee_link"] = recording.ee_link;
  for (const RecordedCamera& camera : recording.cameras) {
    if (json["cameras"].contains(camera.name)) {
      throw InputError(kOrigin, fmt::format("has two cameras named \"{}\"", camera.name), "Rename one");
    }
    json["cameras"][camera.name] = camera_json(camera);
  }
  const std::size_t rows = count_rows(recording);
  for (std::size_t row = 0; row < rows; ++row) json["frames"].push_back(frame_json(recording, row));
  return json;
}

ImageOfRow by_row(const std::vector<Image>& images) {
  ImageOfRow present;
  for (int row = 0; row < std::ssize(images); ++row) {
    if (!std::holds_alternative<std::monostate>(images[row].pixels)) present[row] = images[row];
  }
  return present;
}

std::string label_of(const std::string& camera, const char* kind, int row) {
  return fmt::format("{}'s {}[{}]", camera, kind, row);
}

StoredDepth depth_in_memory(const std::string& camera, const ImageOfRow& images, double unit) {
  StoredDepth stored{.kind = "memory", .path = kOrigin};
  for (const auto& entry : images) stored.frames.push_back(entry.first);
  stored.file_of = [camera](int row) { return label_of(camera, "depth", row); };
  stored.decode = [=](int row) { return depth_of(images.at(row), label_of(camera, "depth", row), unit); };
  return stored;
}

// Each of `images` must be of the first left picture's size, and have a partner among `others`.
void expect_alike(const std::string& camera, const char* kind, const ImageOfRow& images, const ImageOfRow& others,
                  const Image& first) {
  for (const auto& [row, image] : images) {
    const std::string label = label_of(camera, kind, row);
    expect_picture(image, label, kMinStillSide, kMaxStillSide);
    if (!others.contains(row)) throw InputError(label, "is half of a pair", "Give each row both pictures, or neither");
    if (image.width == first.width && image.height == first.height) continue;
    throw InputError(
        label,
        fmt::format("is {}x{}, but its camera's first is {}x{}", image.width, image.height, first.width, first.height),
        "Give each camera pictures of one size", ErrorCode::mismatch);
  }
}

PictureStream pictures_in_memory(const std::string& camera, const ImageOfRow& left, const ImageOfRow& right) {
  const Image& first = (left.empty() ? right : left).begin()->second;
  expect_alike(camera, "pictures", left, right.empty() ? left : right, first);
  expect_alike(camera, "right_pictures", right, left, first);
  PictureStream stream{.width = first.width, .height = first.height};
  for (const auto& entry : left) stream.exposures[entry.first] = 0;
  stream.read = [left, right](std::span<const int> rows, const PictureStream::Visitor& visit) {
    for (const int row : rows) {
      if (!left.contains(row)) continue;
      const PlanarPicture picture = planes_of(left.at(row));
      visit(row, right.empty() ? Shot{picture.view()} : Shot{picture.view(), planes_of(right.at(row)).view()});
    }
  };
  return stream;
}

RigCameraFrames frames_of(const RecordedCamera& camera) {
  const ImageOfRow depth = by_row(camera.depth), left = by_row(camera.pictures), right = by_row(camera.right_pictures);
  RigCameraFrames frames{
      .has_depth = !depth.empty(), .has_pairs = !right.empty(), .first_still = camera.name + "'s pictures"};
  frames.depth = [name = camera.name, depth](double unit) { return depth_in_memory(name, depth, unit); };
  if (left.empty() && right.empty()) return frames;
  frames.stills = [name = camera.name, left, right] { return pictures_in_memory(name, left, right); };
  return frames;
}

}  // namespace

Session open_recording(const Recording& recording, const ReadContext& context) {
  std::vector<RigCameraFrames> frames;
  std::ranges::transform(recording.cameras, std::back_inserter(frames), frames_of);
  return read_rig_session(JsonInput::parse(json_line(session_json(recording)), kOrigin), context, std::move(frames));
}

}  // namespace rigfit
