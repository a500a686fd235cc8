#include "core/report/session/contact_sheet.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/evenly_spaced.h"
#include "core/geometry/raster.h"
#include "core/report/session/canvas.h"

namespace rigfit::report {
namespace {

using Point = Canvas::Point;

constexpr int kColumns = 4;
constexpr int kTileWidth = 480;
constexpr int kTallestTile = 400;
constexpr int kGap = 6;
constexpr int kHeading = 30;
constexpr int kCaption = 22;
constexpr int kWidth = kColumns * (kTileWidth + kGap) + kGap;
constexpr Colour kOutline{0, 255, 102};

struct Row {
  std::vector<const ShownPicture*> pictures;
  int width = 0;  // of a tile
  int height = 0;

  int whole_height() const { return kHeading + (pictures.empty() ? 0 : height + kCaption); }
};

// Frames that the pose is not for are shown only if there are no others.
Row row_of(const Comparison& comparison, int camera) {
  std::vector<int> own;
  for (int index = 0; index < int(comparison.pictures.size()); ++index) {
    if (comparison.pictures[index].camera == camera) own.push_back(index);
  }
  const auto is_beyond = [&](int index) { return comparison.pictures[index].is_beyond_bump; };
  if (!std::ranges::all_of(own, is_beyond)) std::erase_if(own, is_beyond);
  Row row;
  for (const int index : evenly_spaced(own, kColumns)) row.pictures.push_back(&comparison.pictures[index]);
  if (own.empty()) return row;
  const Bitmap& bitmap = row.pictures[0]->bitmap;
  const double scale = std::min(double(kTileWidth) / bitmap.width, double(kTallestTile) / bitmap.height);
  row.width = std::max(1, int(std::lround(scale * bitmap.width)));
  row.height = std::max(1, int(std::lround(scale * bitmap.height)));
  return row;
}

// Where the robot covers half a pixel, between the tile's pixels. The solver draws the robot in a way of its own, so
// this is a check on that too.
std::vector<Point> outline_in(const ShownPicture& picture, const RobotModel& robot, const Row& row) {
  const ShownPicture::Placed& placed = picture.sides[kAfter];
  const Pinhole lens =
      placed.lens.scaled(double(row.width) / picture.bitmap.width, double(row.height) / picture.bitmap.height);
  std::vector<PlacedMesh> meshes;
  for (std::size_t link = 0; const std::optional<Pose>& pose : placed.posture.base_from_link) {
    const LinkSurface& surface = robot.surfaces[link++];
    if (pose) meshes.push_back({surface.drawn.triangles.empty() ? &surface.mesh : &surface.drawn, *pose});
  }
  const Raster raster =
      rasterise(meshes, {*placed.base_from_camera, lens, row.width, row.height},
                std::vector<Eigen::Array4f>(std::size_t(row.width) * row.height, Eigen::Array4f::Zero()));
  const auto cover = [&](int x, int y) { return (raster.nearness[y * row.width + x] > 0).cast<float>().mean() - 0.5F; };
  std::vector<Point> points;
  const auto look_along = [&](int x, int y, int across, int down) {
    const float here = cover(x, y), next = cover(x + across, y + down);
    if ((here < 0) != (next < 0)) points.emplace_back(Point(x, y) + here / (here - next) * Point(across, down));
  };
  for (int y = 0; y + 1 < row.height; ++y) {
    for (int x = 0; x + 1 < row.width; ++x) {
      look_along(x, y, 1, 0);
      look_along(x, y, 0, 1);
    }
  }
  return points;
}

void draw_tile(const ShownPicture& picture, const RobotModel& robot, const Row& row, const Point& corner,
               Canvas& canvas) {
  const Eigen::AlignedBox2f tile(corner, corner + Point(row.width - 1, row.height - 1));
  canvas.paste(picture.bitmap, tile);
  const bool has_pose = picture.sides[kAfter].base_from_camera.has_value();
  const std::vector<Point> outline = has_pose ? outline_in(picture, robot, row) : std::vector<Point>();
  canvas.clip(tile);
  for (const Point& point : outline) canvas.dot(corner + point, 0.5F, kOutline);
  canvas.unclip();
  const char* note = !has_pose                ? ": no pose"
                     : picture.is_beyond_bump ? ": bumped; the pose is not for this frame"
                     : outline.empty()        ? ": the outline lies outside the picture"
                                              : "";
  canvas.text(corner + Point(0, row.height + 16), fmt::format("frame {}{}", picture.frame, note), 14, kFaint);
}

void draw_heading(const CameraResult& result, const Row& row, const Point& start, Canvas& canvas) {
  const Point end = canvas.text(start, fmt::format("{}: {}", result.camera.name, name_of(result.verdict)), 18, kInk);
  std::string about = row.pictures.empty() ? "nothing to show. " + result.reason : result.reason;
  std::ranges::replace(about, '\n', ' ');
  canvas.text(end + Point(16, 0), about, 14, kFaint);
}

}  // namespace

Bitmap contact_sheet(const Comparison& comparison) {
  std::vector<Row> rows;
  int height = kGap;
  while (rows.size() < comparison.cameras.size())
    height += rows.emplace_back(row_of(comparison, int(rows.size()))).whole_height();
  Canvas canvas(kWidth, height);
  int top = 0;
  for (std::size_t camera = 0; const Row& row : rows) {
    draw_heading(comparison.cameras[camera++], row, Point(kGap, top + kHeading - 8), canvas);
    for (int left = kGap; const ShownPicture* picture : row.pictures) {
      draw_tile(*picture, *comparison.motion.robot, row, Point(left, top + kHeading), canvas);
      left += kTileWidth + kGap;
    }
    top += row.whole_height();
  }
  return canvas.bitmap();
}

}  // namespace rigfit::report
