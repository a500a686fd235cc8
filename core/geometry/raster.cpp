#include "core/geometry/raster.h"

#include <algorithm>

namespace rigfit {
namespace {

using Eigen::Array4f;
using Eigen::Vector3f;

constexpr float kNearest = 0.002F;  // metres
constexpr float kSampleReach = 0.375F;
constexpr int kWideTriangle = 8;  // pixels; past this it pays to find where each row enters and leaves it

// Both in homogeneous pixels, (x z, y z, z), in which a triangle that reaches behind the eye needs no clipping.
struct Vertex {
  Vector3f at;
  Eigen::Array2f pixel;  // if it is before the eye
  unsigned outside = 0;  // a bit for each side of the view that it lies beyond
};
constexpr unsigned kBehind = 1;

void project(const PlacedMesh& placed, const Eye& eye, std::vector<Vertex>& vertices) {
  const Pinhole& lens = eye.lens;
  const Matrix3 camera{{lens.fx, 0, lens.cx}, {0, lens.fy, lens.cy}, {0, 0, 1}};
  const Eigen::Affine3f view =
      (camera * Eigen::Affine3d(eye.base_from_eye.inverse() * placed.base_from_mesh)).cast<float>();
  vertices.clear();
  for (const Vector3f& own : placed.mesh->vertices) {
    const Vector3f at = view * own;
    const unsigned outside = unsigned(at.z() < kNearest) | unsigned(at.x() < -at.z()) << 1 |
                             unsigned(at.y() < -at.z()) << 2 | unsigned(at.x() > float(eye.width) * at.z()) << 3 |
                             unsigned(at.y() > float(eye.height) * at.z()) << 4;
    vertices.push_back({at, at.head<2>() / at.z(), outside});
  }
}

// The pixels that may have a sample in the triangle.
Eigen::AlignedBox2i bounds_of(const Vertex& a, const Vertex& b, const Vertex& c, const Eye& eye) {
  const Eigen::Array2f last(eye.width - 1, eye.height - 1);
  if ((a.outside | b.outside | c.outside) & kBehind) return {Eigen::Vector2i::Zero(), last.cast<int>().matrix()};
  return {(a.pixel.min(b.pixel).min(c.pixel) + 1 - kSampleReach).max(0).cast<int>().matrix(),
          (a.pixel.max(b.pixel).max(c.pixel) + kSampleReach).min(last).cast<int>().matrix()};
}

// A function of (x, y, 1).
struct Linear {
  explicit Linear(const Vector3f& factors)
      : along(factors.x()),
        down(factors.y()),
        at_origin(factors.x() * samples_across() + factors.y() * samples_down() + factors.z()) {}
  Array4f at_row(int y) const { return at_origin + down * float(y); }

  float along;
  float down;
  Array4f at_origin;
};

// Narrows a row's pixels to those where some sample is on the inner side of an edge.
void narrow(const Linear& edge, int y, float& first, float& last) {
  const float crossing = -edge.at_row(y).maxCoeff() / edge.along;
  if (edge.along > 0) first = std::max(first, crossing);
  if (edge.along < 0) last = std::min(last, crossing + 1);
}

void draw(const Vertex& a, const Vertex& b, const Vertex& c, Facet facet, const Eye& eye, Raster& raster) {
  if (a.outside & b.outside & c.outside) return;
  const Vector3f normal = (b.at - a.at).cross(c.at - a.at);
  const float facing = normal.dot(a.at);
  if (facing >= 0) return;
  const Eigen::AlignedBox2i box = bounds_of(a, b, c, eye);
  // From pixels where there are such, which keeps a small triangle's edges exact.
  const auto edge_of = [](const Vertex& from, const Vertex& to) {
    if ((from.outside | to.outside) != 0) return Linear(to.at.cross(from.at));
    const Eigen::Array2f way = to.pixel - from.pixel;
    const Eigen::Array2f middle = (to.pixel + from.pixel) / 2;
    return Linear({way.y(), -way.x(), way.x() * middle.y() - way.y() * middle.x()});
  };
  const std::array edges{edge_of(a, b), edge_of(b, c), edge_of(c, a)};
  const Linear plane(normal / facing);
  for (int y = box.min().y(); y <= box.max().y(); ++y) {
    auto first = float(box.min().x()), last = float(box.max().x());
    if (box.sizes().x() > kWideTriangle) {
      for (const Linear& edge : edges) narrow(edge, y, first, last);
      if (first > last) continue;
    }
    const std::array<Array4f, 4> row{edges[0].at_row(y), edges[1].at_row(y), edges[2].at_row(y), plane.at_row(y)};
    for (int x = int(first), pixel = y * eye.width + x; x <= int(last); ++x, ++pixel) {
      const auto at = float(x);
      const Array4f nearness = row[3] + plane.along * at;
      const Array4f margin = (row[0] + edges[0].along * at)
                                 .min(row[1] + edges[1].along * at)
                                 .min(row[2] + edges[2].along * at)
                                 .min(nearness - raster.nearness[pixel]);
      if (margin.maxCoeff() < 0) continue;
      for (int sample = 0; sample < 4; ++sample) {
        if (margin[sample] < 0) continue;
        raster.nearness[pixel][sample] = nearness[sample];
        raster.facets[pixel][sample] = facet;
      }
    }
  }
}

}  // namespace

Raster rasterise(std::span<const PlacedMesh> meshes, const Eye& eye, std::vector<Array4f> nearness) {
  Raster raster{.nearness = std::move(nearness)};
  raster.facets.resize(raster.nearness.size());
  std::vector<Vertex> vertices;
  for (std::uint32_t mesh = 0; mesh < meshes.size(); ++mesh) {
    project(meshes[mesh], eye, vertices);
    for (std::uint32_t triangle = 0; const auto& [a, b, c] : meshes[mesh].mesh->triangles) {
      const Facet facet{mesh + 1, triangle++};
      draw(vertices[a], vertices[b], vertices[c], facet, eye, raster);
      if (!meshes[mesh].is_wound) draw(vertices[a], vertices[c], vertices[b], facet, eye, raster);
    }
  }
  return raster;
}

}  // namespace rigfit
