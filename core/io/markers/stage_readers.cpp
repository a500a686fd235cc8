#include <algorithm>

#include "core/io/json_input.h"
#include "core/io/markers/stage_files.h"
#include "core/markers/picture.h"

namespace rigfit::markers {
namespace {

constexpr std::size_t kMaxDetections = 10000;

double number_or_zero(const JsonInput& object, const std::string& key) {
  return object.find(key) ? object[key].number() : 0;
}
bool flag_or_false(const JsonInput& object, const std::string& key) { return object.find(key) && object[key].flag(); }

Detection read_detection(const JsonInput& input, const Vector2& size) {
  Detection detection{input["id"].integer(0, kMaxMarkerId),
                      {},
                      flag_or_false(input, "inverted"),
                      number_or_zero(input, "contrast"),
                      number_or_zero(input, "sharpness")};
  const Eigen::MatrixXd corners = input["corners"].matrix(4, 2);
  for (int i = 0; i < 4; ++i) detection.corners[i] = corners.row(i);
  const auto far_outside = [&](const Vector2& corner) {
    return ((corner - size / 2).cwiseAbs() - size).maxCoeff() > 0;
  };
  if (std::ranges::any_of(detection.corners, far_outside))
    input["corners"].fail("lie far outside the image", "Check them and image_size", ErrorCode::wrong_unit);
  if (!is_convex(detection.corners)) {
    input["corners"].fail("do not run clockwise around a square",
                          "List them from the marker's top left, and check that the photo was not mirrored");
  }
  return detection;
}

}  // namespace

Pose read_pose_mm(const JsonInput& input) {
  Pose pose = input.pose();
  pose.translation() *= kMillimetre;
  return pose;
}

MadeFrom read_made_from(const std::filesystem::path& file) {
  MadeFrom made_from;
  if (const std::optional<JsonInput> sources = JsonInput::read(file).find("made_from")) {
    for (const JsonInput& source : sources->elements()) made_from[source["file"].text()] = source["digest"].text();
  }
  return made_from;
}

Detections read_detections(const std::filesystem::path& file) {
  const JsonInput input = JsonInput::read(file);
  const Vector2 size(input["image_size"].numbers(2).data());
  const std::vector<JsonInput> sides = input["image_size"].elements();
  Detections found{
      sides[0].integer(1, kMaxPhotoSide), sides[1].integer(1, kMaxPhotoSide), {}, flag_or_false(input, "mirrored")};
  const std::vector<JsonInput> markers = input["markers"].elements();
  if (markers.size() > kMaxDetections)
    input["markers"].fail("are more than the limit of " + std::to_string(kMaxDetections), "List fewer",
                          ErrorCode::over_limit);
  for (const JsonInput& marker : markers) found.markers.push_back(read_detection(marker, size));
  return found;
}

CameraPose read_camera_pose(const std::filesystem::path& file) {
  const JsonInput input = JsonInput::read(file);
  CameraPose camera{.source = PoseSource::given, .error_px = number_or_zero(input, "reprojection_error_px")};
  if (const std::optional<JsonInput> remark = input.find("remark")) camera.remark = remark->text();
  if (camera.remark.empty() || input.find("T_world_camera_mm"))
    camera.world_from_camera = read_pose_mm(input["T_world_camera_mm"]);
  if (const std::optional<JsonInput> source = input.find("source"); source && source->is_text()) {
    if (source->text() == "board") camera.source = PoseSource::board;
    if (source->text() == "markers") camera.source = PoseSource::markers;
  }
  return camera;
}

std::vector<ObservedMarker> read_observed_markers(const std::filesystem::path& file, bool with_poses) {
  std::vector<ObservedMarker> markers;
  for (const JsonInput& input : JsonInput::read(file)["markers"].elements()) {
    ObservedMarker& marker =
        markers.emplace_back(input["id"].integer(0, kMaxMarkerId), kMillimetre * input["position_mm"].vector3());
    for (const JsonInput& camera : input["cameras"].elements()) marker.cameras.push_back(camera.text());
    marker.error_px = number_or_zero(input, "reprojection_error_px");
    if (!with_poses) continue;
    marker.normal = input["normal"].vector3().normalized();
    marker.normal_sigma = radians(number_or_zero(input, "normal_sigma_deg"));
    const Eigen::MatrixXd corners = input["corners_mm"].matrix(4, 3);
    for (int i = 0; i < 4; ++i) marker.corners[i] = kMillimetre * corners.row(i);
  }
  return markers;
}

}  // namespace rigfit::markers
