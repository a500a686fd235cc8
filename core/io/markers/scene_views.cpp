#include "core/io/markers/scene_views.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/markers/lens_file.h"
#include "core/io/markers/photo_file.h"
#include "core/io/markers/robot_file.h"
#include "core/io/markers/stage_files.h"
#include "core/markers/detect/detector.h"

namespace rigfit::markers {
namespace {

constexpr double kLeastCameraSpread = 10;  // millimetres

View detect_view(const Robot& robot, const CameraFiles& camera) {
  const Lens lens = read_lens(camera.lens);
  View view{camera.name};
  view.found = camera.detections.empty() ? detect_markers(picture_for(camera, lens), *robot.dictionary, robot.ids())
                                         : read_detections(camera.detections);
  const std::optional<Lens> fitted = lens.fitted_to(view.found.width, view.found.height);
  if (!fitted) {
    throw InputError(
        camera.lens,
        fmt::format("is for photos of about {:.0f}x{:.0f} pixels, but camera {}'s has another shape, {}x{}",
                    lens.likely_size().x(), lens.likely_size().y(), camera.name, view.found.width, view.found.height),
        "Give the photo uncropped and unrotated, or calibrate the camera in this format. A principal point far from "
        "the middle needs image_width and image_height in the lens file");
  }
  view.lens = *fitted;
  return view;
}

}  // namespace

// A lens is calibrated on photos either as shown or as stored, depending on the program. Its shape tells which.
Picture picture_for(const CameraFiles& camera, const Lens& lens) {
  Photo photo = read_photo(camera.photo);
  const bool as_stored = swaps_sides(photo.orientation) && !lens.fitted_to(photo.picture.height, photo.picture.width);
  return as_stored ? std::move(photo.picture) : upright(std::move(photo));
}

std::vector<View> detect_views(const Robot& robot, const std::vector<CameraFiles>& cameras) {
  std::vector<View> views(cameras.size());
  parallel_for(cameras.size(), [&](std::size_t i) { views[i] = detect_view(robot, cameras[i]); });
  return views;
}

void check_dictionary(const Robot& robot, const std::filesystem::path& robot_file,
                      const std::vector<CameraFiles>& cameras, const std::vector<View>& views) {
  std::set<int> found;
  std::vector<CameraFiles> photos;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    if (cameras[i].detections.empty() && !views[i].found.mirrored) photos.push_back(cameras[i]);
    for (const Detection& detection : views[i].found.markers) {
      if (robot.find_marker(detection.id)) found.insert(detection.id);
    }
  }
  const int highest_id = robot.markers.back().id;
  const auto holds_all = [&](const Dictionary& dictionary) { return highest_id < int(dictionary.codes.size()); };
  if (photos.empty() || (holds_all(*robot.dictionary) && 4 * found.size() >= robot.markers.size())) return;

  std::vector<std::vector<int>> finds(photos.size());
  parallel_for(photos.size(), [&](std::size_t i) {
    finds[i] = finds_by_dictionary(upright(read_photo(photos[i].photo)), robot.ids());
  });
  const auto total = [&](const Dictionary& dictionary) {
    int sum = 0;
    for (const std::vector<int>& of_photo : finds) sum += of_photo[&dictionary - dictionaries().data()];
    return holds_all(dictionary) ? sum : -1;
  };
  const Dictionary& best = *std::ranges::max_element(dictionaries(), {}, total);
  if (total(best) > std::max(1, 2 * total(*robot.dictionary))) {
    throw InputError(robot_file,
                     fmt::format("names the dictionary {}, but the photos show its markers in {}",
                                 robot.dictionary->name, best.name),
                     fmt::format("Set vision_config.MarkerType to {}", best.name));
  }
  require_ids_in_dictionary(robot, robot_file);
}

void add_given_poses(const std::vector<CameraFiles>& cameras, std::vector<View>& views) {
  Eigen::AlignedBox3d spread;
  std::filesystem::path example;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    if (cameras[i].pose.empty()) continue;
    views[i].camera = {read_camera_pose(cameras[i].pose).world_from_camera, PoseSource::given};
    if (!views[i].camera.world_from_camera) continue;
    spread.extend(views[i].camera.world_from_camera->translation());
    example = cameras[i].pose;
  }
  if (!example.empty() && spread.diagonal().norm() > 0 && spread.diagonal().norm() < kLeastCameraSpread) {
    throw InputError(example,
                     fmt::format("and the other given poses put all cameras within {:.2g} mm of each other",
                                 spread.diagonal().norm()),
                     "They look like metres: give T_world_camera_mm in millimetres");
  }
}

}  // namespace rigfit::markers
