#include "core/report/session/ortho.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/statistics.h"
#include "core/report/session/canvas.h"

namespace rigfit::report {
namespace {

using Eigen::Vector3f;
using Point = Canvas::Point;

constexpr int kPanelWidth = 560;
constexpr int kPanelHeight = 440;
constexpr int kGap = 16;
constexpr int kHeading = 44;
constexpr int kLegend = 52;
constexpr int kWidth = 3 * (kPanelWidth + kGap) + kGap;
constexpr int kHeight = 2 * (kHeading + kPanelHeight) + kLegend;

constexpr Colour kPaper{247, 248, 250};
constexpr Colour kRobot{120, 127, 138};

constexpr int kRegionStride = 7;

// Of each view's cells. The rest are mostly walls and floor; a robot shows where the work is.
constexpr double kNearShare = 0.7;
constexpr double kNearShareWithRobot = 0.25;

struct Aspect {
  const char* title;
  int right;  // axes of the base frame
  int up;
};
constexpr std::array<Aspect, 3> kAspects{
    {{"Top: x →, y ↑", 0, 1}, {"Front: y →, z ↑", 1, 2}, {"Side: x →, z ↑", 0, 2}}};

const RobotPosture& main_posture(const Comparison& comparison, int side) {
  if (comparison.views.empty())
    return std::ranges::find(comparison.pictures, comparison.main_frame, &ShownPicture::frame)->sides[side].posture;
  return std::ranges::find(comparison.views, comparison.main_frame, &ShownView::frame)->sides[side].posture;
}

std::vector<Vector3f> robot_points(const Comparison& comparison, int side) {
  std::vector<Vector3f> points;
  for (int link = 0; const std::optional<Pose>& pose : main_posture(comparison, side).base_from_link) {
    for (const Surfel& surfel : comparison.motion.robot->surfaces[link++].surfels) {
      if (pose) points.emplace_back(pose->cast<float>() * surfel.point);
    }
  }
  return points;
}

std::vector<Vector3f> nearer_points(const Comparison& comparison, int side, double share) {
  std::vector<Vector3f> points;
  for (const ShownView& view : comparison.views) {
    const ShownView::Placed& placed = view.sides[side];
    if (!placed.base_from_camera || view.is_beyond_bump) continue;
    std::vector<float> depths = placed.depth;
    std::erase(depths, 0.0F);
    const float limit = quantile(depths, share);
    for (int cell = 0; cell < int(placed.depth.size()); cell += kRegionStride) {
      const double z = placed.depth[cell];
      if (z > 0 && z <= limit) points.emplace_back((*placed.base_from_camera * view.point(cell, z)).cast<float>());
    }
  }
  return points;
}

Eigen::AlignedBox3f box_around_most(const std::vector<Vector3f>& points) {
  Eigen::AlignedBox3f box;
  for (int axis = 0; axis < 3 && !points.empty(); ++axis) {
    std::vector<float> values(points.size());
    std::ranges::transform(points, values.begin(), [&](const Vector3f& point) { return point[axis]; });
    box.min()[axis] = quantile(values, 0.05);
    box.max()[axis] = quantile(values, 0.95);
  }
  return box;
}

Eigen::AlignedBox3f padded(const Eigen::AlignedBox3f& box, float share) {
  const Vector3f margin = Vector3f::Constant(std::max(share * box.sizes().maxCoeff(), 0.01F));
  return {box.min() - margin, box.max() + margin};
}

class Panels {
 public:
  explicit Panels(const Eigen::AlignedBox3f& region) : region_(region) {
    const Vector3f size = region.sizes();
    scale_ = std::min(kPanelWidth / std::max(size.x(), size.y()), kPanelHeight / std::max(size.y(), size.z()));
  }

  float pixels_per_metre() const { return scale_; }

  static Eigen::AlignedBox2f frame(int side, int column) {
    const Point corner(kGap + column * (kPanelWidth + kGap), kHeading + side * (kHeading + kPanelHeight));
    return {corner, corner + Point(kPanelWidth - 1, kPanelHeight - 1)};
  }

  Point place(int side, int column, const Vector3f& position) const {
    const Vector3f offset = scale_ * (position - region_.center());
    return frame(side, column).center() + Point(offset[kAspects[column].right], -offset[kAspects[column].up]);
  }

  // What lies before or behind the region would hide it.
  bool shows(int column, const Vector3f& position) const {
    const int along = 3 - kAspects[column].right - kAspects[column].up;
    return position[along] >= region_.min()[along] && position[along] <= region_.max()[along];
  }

 private:
  Eigen::AlignedBox3f region_;
  float scale_;
};

// In a scattered order, so that where cameras agree their colours mix and the last does not cover the others.
void draw_cloud(const Cloud& cloud, const Panels& panels, int side, int column, Canvas& canvas) {
  constexpr std::size_t kLargePrime = 2'654'435'761;
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    const CloudPoint& point = cloud[i * kLargePrime % cloud.size()];
    if (!panels.shows(column, point.position)) continue;
    canvas.dot(panels.place(side, column, point.position), 0.8F, colour_of(point.tint), 0.7F);
  }
}

void draw_cameras(const Comparison& comparison, const Panels& panels, int side, int column, Canvas& canvas) {
  for (const ShownView& view : comparison.views) {
    const std::optional<Pose>& pose = view.sides[side].base_from_camera;
    const bool moves = comparison.cameras[view.camera].camera.mount == Mount::ee;
    if (!pose || (moves && view.frame != comparison.main_frame)) continue;
    const Point centre = panels.place(side, column, pose->translation().cast<float>());
    if (!Panels::frame(side, column).contains(centre)) continue;
    const Vector3 ahead = *pose * Vector3(0, 0, 28 / panels.pixels_per_metre());
    canvas.line(centre, panels.place(side, column, ahead.cast<float>()), 2, kInk);
    canvas.dot(centre, 7, kInk);
    canvas.dot(centre, 5.5F, colour_of(view.tint));
  }
}

void draw_side(const Comparison& comparison, const Cloud& cloud, const Panels& panels, int side, Canvas& canvas) {
  const std::vector<Vector3f> robot = robot_points(comparison, side);
  const Point end =
      canvas.text(Panels::frame(side, 0).min() - Point(0, 11), side == kBefore ? "Before" : "After", 24, kInk);
  if (cloud.empty()) canvas.text(end + Point(16, 0), "no camera has a pose", 16, kFaint);
  for (int column = 0; column < int(kAspects.size()); ++column) {
    const Eigen::AlignedBox2f frame = Panels::frame(side, column);
    canvas.clip(frame);
    canvas.fill(frame, kPaper);
    for (const Vector3f& point : robot) canvas.dot(panels.place(side, column, point), 1.2F, kRobot, 0.15F);
    draw_cloud(cloud, panels, side, column, canvas);
    draw_cameras(comparison, panels, side, column, canvas);
    canvas.fill({frame.min(), frame.min() + Point(150, 28)}, kPaper);
    canvas.text(frame.min() + Point(10, 20), kAspects[column].title, 16, kFaint);
    canvas.unclip();
  }
}

// The longest of 1, 2 or 5 times a power of ten that fits.
float round_length(float most) {
  const float power = std::pow(10.0F, std::floor(std::log10(most)));
  return power * (most >= 5 * power ? 5.0F : most >= 2 * power ? 2.0F : 1.0F);
}

void draw_legend(const Comparison& comparison, float pixels_per_metre, Canvas& canvas) {
  constexpr float kLongestBar = 200;
  constexpr float kBaseline = kHeight - 20;
  const float metres = round_length(kLongestBar / pixels_per_metre);
  const Point bar_end(kWidth - 100, kBaseline - 6);
  const Point bar_start = bar_end - Point(metres * pixels_per_metre, 0);
  canvas.line(bar_start, bar_end, 2, kInk);
  for (const Point& end : {bar_start, bar_end}) canvas.line(end - Point(0, 5), end + Point(0, 5), 2, kInk);
  canvas.text({bar_end.x() + 12, kBaseline},
              metres < 1 ? fmt::format("{:.3g} mm", 1000 * metres) : fmt::format("{:.3g} m", metres), 16, kInk);

  canvas.clip({Point::Zero(), Point(bar_start.x() - 24, kHeight)});
  Point at(kGap, kBaseline);
  const auto entry = [&](Colour colour, const std::string& name, const char* note) {
    canvas.dot(at + Point(7, -6), 7, colour);
    at = canvas.text(canvas.text(at + Point(22, 0), name, 16, kInk) + Point(8, 0), note, 16, kFaint) + Point(28, 0);
  };
  for (int tint = 0; const int frame : comparison.tinted_frames)
    entry(colour_of(tint++), fmt::format("frame {}", frame), "");
  for (int camera = 0; comparison.tinted_frames.empty() && camera < int(comparison.cameras.size()); ++camera) {
    const CameraResult& result = comparison.cameras[camera];
    if (comparison.has_depth(camera)) entry(colour_of(camera), result.camera.name, name_of(result.verdict));
  }
  if (comparison.motion.robot) entry(kRobot, "robot model", "");
  canvas.unclip();
}

}  // namespace

Eigen::AlignedBox3f region_of_interest(const Comparison& comparison) {
  const std::vector<Vector3f> robot = robot_points(comparison, kAfter);
  const double share = robot.empty() ? kNearShare : kNearShareWithRobot;
  const Eigen::AlignedBox3f before = box_around_most(nearer_points(comparison, kBefore, share));
  Eigen::AlignedBox3f region = box_around_most(nearer_points(comparison, kAfter, share));
  if (region.isEmpty()) region = before;
  for (const Vector3f& point : robot) region.extend(point);
  if (region.isEmpty()) region.extend(Vector3f::Zero());
  // A start that is wholly wrong must not shrink the picture.
  const Eigen::AlignedBox3f strayed = before.intersection(padded(region, 0.3F));
  if (!strayed.isEmpty()) region.extend(strayed);
  return padded(region, 0.2F);
}

Bitmap ortho_picture(const Comparison& comparison, const BothSides<Cloud>& clouds) {
  const Panels panels(region_of_interest(comparison));
  Canvas canvas(kWidth, kHeight);
  for (const int side : {kBefore, kAfter}) draw_side(comparison, clouds[side], panels, side, canvas);
  draw_legend(comparison, panels.pixels_per_metre(), canvas);
  return canvas.bitmap();
}

}  // namespace rigfit::report
