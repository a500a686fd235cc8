#include "core/simulate/scene/render.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "core/geometry/ray_caster.h"

namespace rigfit::markers {
namespace {

constexpr int kGridPx = 8;    // rays are interpolated between pixels this far apart, which errs by 0.003 px
constexpr int kSamples = 21;  // a Fibonacci lattice in each pixel on or near a marker
constexpr int kLatticeStep = 13;
constexpr double kPaperThickness = 0.1 * kMillimetre;
constexpr float kWhite = 0.85F;
constexpr float kBackground = 0.2F;
constexpr double kShadowSpacing = 0.23;
constexpr float kGlossiness = 12;  // the exponent of Phong's lobe

class RayGrid {
 public:
  RayGrid(const Lens& lens, int width, int height) : columns_(width / kGridPx + 3) {
    for (int row = 0; row < height / kGridPx + 3; ++row) {
      for (int column = 0; column < columns_; ++column) {
        const std::optional<Lens::Ray> ray = lens.unproject({kGridPx * (column - 1), kGridPx * (row - 1)});
        rays_.push_back(ray ? ray->direction : Vector2(1e3, 0));
      }
    }
  }

  Vector3 at(double x, double y) const {
    const double column = x / kGridPx + 1;
    const double row = y / kGridPx + 1;
    const Vector2* above = &rays_[std::size_t(row) * columns_ + std::size_t(column)];
    const auto along = [right = column - int(column)](const Vector2* ends) {
      return Vector2(ends[0] + right * (ends[1] - ends[0]));
    };
    return (along(above) + (row - int(row)) * (along(above + columns_) - along(above))).homogeneous();
  }

 private:
  int columns_;
  std::vector<Vector2> rays_;
};

// The markers' papers, each a cell wider than its marker all round, and then the links' boxes.
std::vector<Mesh> meshes_of(const Robot& robot, const StagedScene& scene) {
  std::vector<Mesh> meshes;
  for (const StagedMarker& staged : scene.markers) {
    const double side = staged.marker.size * (robot.dictionary->side + 4) / (robot.dictionary->side + 2);
    meshes.emplace_back().add(box_mesh({side, side, kPaperThickness}),
                              staged.world_from_marker * pose_from_xyz_rpy({0, 0, -kPaperThickness / 2}));
  }
  const std::vector<Pose> links = robot.tree.link_poses<double>(scene.joints);
  for (const Box& box : robot.staging.boxes)
    meshes.emplace_back().add(box_mesh(box.size), links[box.link] * pose_from_xyz_rpy(box.centre));
  return meshes;
}

float print_at(const Dictionary& dictionary, const StagedMarker& staged, const Vector3& point, float ink) {
  const Pose& pose = staged.world_from_marker;
  const Vector3 local = pose.linear().transpose() * (point - pose.translation());
  const int side = dictionary.side;
  const auto cell = [&](double along) { return int(std::floor((along / staged.marker.size + 0.5) * (side + 2))) - 1; };
  const int column = cell(local.x());
  const int row = cell(-local.y());
  if (local.z() < -kPaperThickness / 2 || std::min(row, column) < -1 || std::max(row, column) > side) return kWhite;
  if (std::min(row, column) < 0 || std::max(row, column) == side) return ink;
  return (dictionary.codes[staged.marker.id] >> (row * side + column) & 1) != 0 ? kWhite : ink;
}

class Tracer {
 public:
  struct Sample {
    float light = kBackground;
    bool on_paper = false;
  };

  Tracer(const Robot& robot, const StagedScene& scene, const StagedCamera& camera)
      : dictionary_(*robot.dictionary),
        scene_(scene),
        world_from_camera_(camera.world_from_camera),
        caster_(meshes_of(robot, scene)),
        rays_(camera.lens, robot.staging.width, robot.staging.height) {}

  std::vector<Sample> trace(std::span<const Vector2> places) const {
    const Eigen::Vector3f lamp = Eigen::Vector3f(0.3F, 0.2F, 1).normalized();
    const Vector3 eye = world_from_camera_.translation();
    std::vector<Eigen::Vector3f> directions(places.size());
    std::ranges::transform(places, directions.begin(), [&](const Vector2& place) {
      return Eigen::Vector3f((world_from_camera_.linear() * rays_.at(place.x(), place.y())).cast<float>());
    });
    const std::vector<std::optional<RayCaster::Hit>> hits = caster_.cast(eye.cast<float>(), directions);
    std::vector<Sample> samples(hits.size());
    for (std::size_t i = 0; i < hits.size(); ++i) {
      const std::optional<RayCaster::Hit>& hit = hits[i];
      if (!hit) continue;
      const bool on_paper = hit->mesh < scene_.markers.size();
      const Vector3 point = eye + double(hit->distance) * directions[i].cast<double>();
      const Eigen::Vector3f normal = hit->normal.normalized();
      const float colour = on_paper ? print_at(dictionary_, scene_.markers[hit->mesh], point, scene_.ink)
                                    : 0.3F + 0.04F * float(hit->mesh % 6);
      samples[i] = {colour * (0.55F + 0.45F * std::abs(normal.dot(lamp))), on_paper};
      if (scene_.shade < 1 && std::remainder(point.dot(Vector3(0.8, -0.6, -0.12)), kShadowSpacing) > 0) {
        samples[i].light *= scene_.shade;
      } else if (scene_.glare > 0 && on_paper) {
        const Eigen::Vector3f mirrored = (directions[i] - 2 * directions[i].dot(normal) * normal).normalized();
        samples[i].light += scene_.glare * std::pow(std::max(mirrored.dot(lamp), 0.0F), kGlossiness);
      }
    }
    return samples;
  }

 private:
  const Dictionary& dictionary_;
  const StagedScene& scene_;
  Pose world_from_camera_;
  RayCaster caster_;
  RayGrid rays_;
};

// Samples these pixels of a row many times each.
void refine_row(const Tracer& tracer, int y, const cv::Mat1b& chosen, cv::Mat1f& light) {
  const auto offset = [](int step) { return (step % kSamples + 0.5) / kSamples - 0.5; };
  std::vector<Vector2> places;
  for (int x = 0; x < light.cols; ++x) {
    for (int i = 0; i < kSamples && chosen(y, x) != 0; ++i)
      places.emplace_back(x + offset(i), y + offset(i * kLatticeStep));
  }
  const std::vector<Tracer::Sample> samples = tracer.trace(places);
  for (int x = 0, at = 0; x < light.cols; ++x) {
    if (chosen(y, x) == 0) continue;
    light(y, x) = 0;
    for (int i = 0; i < kSamples; ++i) light(y, x) += samples[at++].light / kSamples;
  }
}

cv::Mat1f light_of(const Robot& robot, const StagedScene& scene, const StagedCamera& camera) {
  const Tracer tracer(robot, scene, camera);
  cv::Mat1f light(robot.staging.height, robot.staging.width);
  cv::Mat1b paper(light.size());
  std::vector<Vector2> centres(light.cols);
  for (int y = 0; y < light.rows; ++y) {
    for (int x = 0; x < light.cols; ++x) centres[x] = {x, y};
    for (int x = 0; const Tracer::Sample& sample : tracer.trace(centres)) {
      light(y, x) = sample.light;
      paper(y, x++) = std::uint8_t(sample.on_paper);
    }
  }
  cv::dilate(paper, paper, cv::Mat());
  for (int y = 0; y < light.rows; ++y) refine_row(tracer, y, paper, light);
  return light;
}

// A straight streak about its middle.
cv::Mat1f shake_kernel(const Vector2& shake_px) {
  constexpr int kSteps = 64;
  const int reach = int(shake_px.norm() / 2) + 1;
  cv::Mat1f kernel = cv::Mat1f::zeros(2 * reach + 1, 2 * reach + 1);
  for (int step = 0; step < kSteps; ++step) {
    const Vector2 at = ((step + 0.5) / kSteps - 0.5) * shake_px;
    kernel(reach + int(std::lround(at.y())), reach + int(std::lround(at.x()))) += 1.0F / kSteps;
  }
  return kernel;
}

}  // namespace

Picture render_photo(const Robot& robot, const StagedScene& scene, const StagedCamera& camera) {
  cv::Mat1f light = light_of(robot, scene, camera);
  cv::GaussianBlur(light, light, {}, camera.blur_px);
  if (!camera.shake_px.isZero()) cv::filter2D(light, light, -1, shake_kernel(camera.shake_px));
  cv::pow(light, 1 / camera.gamma, light);
  cv::Mat1f noise(light.size());
  cv::RNG(camera.seed).fill(noise, cv::RNG::NORMAL, 0, camera.noise);
  Picture picture{light.cols, light.rows, std::vector<std::uint8_t>(light.total())};
  cv::addWeighted(light, 255, noise, 1, 0, cv::Mat(light.size(), CV_8U, picture.pixels.data()), CV_8U);
  return picture;
}

}  // namespace rigfit::markers
