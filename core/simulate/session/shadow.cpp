#include "core/simulate/session/shadow.h"

#include "core/simulate/session/look.h"
#include "core/simulate/session/stereo_noise.h"

namespace rigfit {
namespace {

constexpr int kCells = 96;  // a side, around the robot's base
constexpr float kCell = 0.022F;
constexpr float kDarkest = 0.3F;
constexpr float kShadedHeight = 0.15F;  // above the table; the arm is seldom over anything higher

bool is_on_grid(const Eigen::Array2f& place) { return place.minCoeff() >= 0 && place.maxCoeff() < kCells - 1; }

// The four cells around a place, with their weights.
struct Around {
  explicit Around(const Eigen::Array2f& place) {
    const int first = int(place.y()) * kCells + int(place.x());
    const float x = place.x() - float(int(place.x())), y = place.y() - float(int(place.y()));
    cells = {first, first + 1, first + kCells, first + kCells + 1};
    weights = {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y};
  }
  std::array<int, 4> cells{};
  std::array<float, 4> weights{};
};

}  // namespace

Shadow::Shadow(const RobotModel& robot, const RobotPosture& posture, double table_height)
    : table_height_(float(table_height)), light_(std::size_t{kCells} * kCells) {
  std::vector<float> layers(light_.size());  // of surface between each cell and the lamp
  for (std::size_t link = 0; const LinkSurface& surface : robot.surfaces) {
    const Eigen::Isometry3f pose = posture.base_from_link[link++]->cast<float>();
    for (const Surfel& surfel : surface.surfels) {
      const float lit = (pose.linear() * surfel.normal).dot(towards_main_lamp());
      const Eigen::Array2f place = place_of(pose * surfel.point);
      if (lit <= 0 || !is_on_grid(place)) continue;
      const float cover = lit * float(surface.area) / float(surface.surfels.size()) / (kCell * kCell);
      const Around around(place);
      for (int i = 0; i < 4; ++i) layers[around.cells[i]] += cover * around.weights[i];
    }
  }
  for (std::size_t cell = 0; cell < layers.size(); ++cell) light_[cell] = 1 - kDarkest * std::min(layers[cell], 1.0F);
  smear(light_, kCells);
}

Eigen::Array2f Shadow::place_of(const Eigen::Vector3f& point) const {
  const Eigen::Vector3f lamp = towards_main_lamp();
  return (point - (point.z() - table_height_) / lamp.z() * lamp).head<2>().array() / kCell + kCells / 2.0F;
}

float Shadow::light_at(const Eigen::Vector3f& point) const {
  const Eigen::Array2f place = place_of(point);
  if (!(point.z() < table_height_ + kShadedHeight) || !is_on_grid(place)) return 1;
  const Around around(place);
  float light = 0;
  for (int i = 0; i < 4; ++i) light += light_[around.cells[i]] * around.weights[i];
  return light;
}

}  // namespace rigfit
