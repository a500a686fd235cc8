#include "core/io/streams/undistortion.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>

#include "core/geometry/lens.h"
#include "core/io/planes.h"

namespace rigfit {
namespace {

constexpr int kFractionBits = 7;
constexpr int kWhole = 1 << kFractionBits;

// Where a pixel's value comes from: the upper left of four pixels, and how far towards the others.
struct Source {
  std::uint16_t x, y;
  std::uint8_t right, down;
};

std::pair<std::uint16_t, std::uint8_t> split(double place, int side) {
  const auto fixed = int(std::lrint(kWhole * std::fmin(std::fmax(place, 0), side - 1)));
  const int pixel = std::min(fixed / kWhole, side - 2);
  return {pixel, fixed - pixel * kWhole};
}

std::vector<Source> sources_of(const Lens& lens, int width, int height) {
  const auto [fx, fy, cx, cy] = lens.pinhole;
  std::vector<Source> sources;
  sources.reserve(std::size_t(width) * height);
  for (int v = 0; v < height; ++v) {
    for (int u = 0; u < width; ++u) {
      const Vector2 place = lens.project({(u - cx) / fx, (v - cy) / fy});
      const auto [x, right] = split(place.x(), width);
      const auto [y, down] = split(place.y(), height);
      sources.push_back({x, y, right, down});
    }
  }
  return sources;
}

void resample(const PlaneView& plane, const std::vector<Source>& sources, std::uint8_t* value) {
  for (const Source& source : sources) {
    const std::uint8_t* above = plane.values + std::ptrdiff_t{source.y} * plane.stride + source.x;
    const auto along = [&](const std::uint8_t* row) { return kWhole * row[0] + source.right * (row[1] - row[0]); };
    const int upper = along(above), lower = along(above + plane.stride);
    *value++ = (kWhole * upper + source.down * (lower - upper) + kWhole * kWhole / 2) >> 2 * kFractionBits;
  }
}

class Undistorter {
 public:
  Undistorter(const PictureStream& stream, const Distortion& distortion)
      : lens_(stream.lens), width_(stream.width), height_(stream.height), distortion_(distortion) {}

  void apply(const PlaneView& plane, GreyImage& result) {
    if (std::min(plane.width, plane.height) < 2) {
      result = {};
      return;
    }
    if (result.width != plane.width || result.height != plane.height) result = blank_plane(plane.width, plane.height);
    resample(plane, sources_for(plane), result.values.data());
  }

 private:
  const std::vector<Source>& sources_for(const PlaneView& plane) {
    const std::scoped_lock lock(mutex_);
    std::vector<Source>& sources = sources_by_size_[{plane.width, plane.height}];
    if (sources.empty()) {
      const Pinhole lens = lens_.scaled(double(plane.width) / width_, double(plane.height) / height_);
      sources = sources_of({lens, {distortion_.begin(), distortion_.end()}}, plane.width, plane.height);
    }
    return sources;
  }

  Pinhole lens_;
  int width_;
  int height_;
  Distortion distortion_;
  std::mutex mutex_;
  std::map<std::pair<int, int>, std::vector<Source>> sources_by_size_;
};

// Depth is not mixed across an edge or a hole: there it is the nearest pixel's.
std::uint16_t depth_at(const DepthImage& image, const Vector2& place) {
  constexpr double kSameSurface = 1.02;
  const bool is_inside =
      place.x() >= 0 && place.y() >= 0 && place.x() < image.width - 1 && place.y() < image.height - 1;
  if (!is_inside) return 0;
  const int x = int(place.x()), y = int(place.y());
  const double right = place.x() - x, down = place.y() - y;
  const std::uint16_t *above = &image.values[y * image.width + x], *below = above + image.width;
  const auto [least, most] = std::minmax({above[0], above[1], below[0], below[1]});
  if (most > kSameSurface * least) return (down < 0.5 ? above : below)[int(right >= 0.5)];
  return std::uint16_t(
      std::lround(std::lerp(std::lerp(above[0], above[1], right), std::lerp(below[0], below[1], right), down)));
}

}  // namespace

void undistort(DepthStream& stream, const Distortion& distortion) {
  stream.read = [distortion, read = std::move(stream.read)](int frame) {
    const DepthImage given = read(frame);
    const Lens lens{given.lens, {distortion.begin(), distortion.end()}};
    const auto [fx, fy, cx, cy] = given.lens;
    DepthImage image = given;
    for (int v = 0; v < image.height; ++v) {
      for (int u = 0; u < image.width; ++u)
        image.values[v * image.width + u] = depth_at(given, lens.project({(u - cx) / fx, (v - cy) / fy}));
    }
    return image;
  };
}

void undistort(PictureStream& stream, const Distortion& distortion) {
  stream.read = [undistorter = std::make_shared<Undistorter>(stream, distortion), read = std::move(stream.read)](
                    std::span<const int> frames, const PictureStream::Visitor& visit) {
    PlanarPicture picture;
    read(frames, [&](int frame, const Shot& shot) {
      undistorter->apply(shot.left.luma, picture.luma);
      undistorter->apply(shot.left.blue, picture.blue);
      undistorter->apply(shot.left.red, picture.red);
      picture.full_range = shot.left.full_range;
      visit(frame, {picture.view()});
    });
  };
}

}  // namespace rigfit
