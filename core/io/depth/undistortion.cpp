#include "core/io/depth/undistortion.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>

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

std::array<double, 2> distorted(double x, double y, const Distortion& distortion) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = distortion;
  const double r2 = x * x + y * y;
  const double radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  return {x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y};
}

std::pair<std::uint16_t, std::uint8_t> split(double place, int side) {
  const auto fixed = int(std::lrint(kWhole * std::fmin(std::fmax(place, 0), side - 1)));
  const int pixel = std::min(fixed / kWhole, side - 2);
  return {pixel, fixed - pixel * kWhole};
}

std::vector<Source> sources_of(const Pinhole& lens, const Distortion& distortion, int width, int height) {
  std::vector<Source> sources;
  sources.reserve(std::size_t(width) * height);
  for (int v = 0; v < height; ++v) {
    for (int u = 0; u < width; ++u) {
      const auto [across, up] = distorted((u - lens.cx) / lens.fx, (v - lens.cy) / lens.fy, distortion);
      const auto [x, right] = split(lens.fx * across + lens.cx, width);
      const auto [y, down] = split(lens.fy * up + lens.cy, height);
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
      sources = sources_of(lens, distortion_, plane.width, plane.height);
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

}  // namespace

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
