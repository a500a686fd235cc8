#include "core/prepare/pictures/silhouette.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/prepare/pictures/pixel_jobs.h"

// No triangle is filled. Going down a column, the number of triangles over a pixel changes only at folds, the edges
// that have both their triangles on one side. So the folds are drawn as steps, and each column is summed.
namespace rigfit::pictures {
namespace {

using Eigen::Vector2f;
using Eigen::Vector3f;
using Bytes = Eigen::Map<Eigen::Array<std::uint8_t, Eigen::Dynamic, 1>>;

constexpr float kNear = 0.02F;  // metres; what is nearer than this to the camera's plane is cut off

// In the camera's frame. `layers` more triangles lie to the right of it than to the left.
struct Fold {
  Vector3f from, to;
  int layers = 0;
  int link = 0;
};

struct Crossing {
  int place = 0;    // the free pixel, and on which side of it the robot lies
  float inset = 0;  // from that pixel
  OutlinePoint point;
};

Eigen::Vector4f plane_of(const Mesh& mesh, const std::array<std::uint32_t, 3>& triangle) {
  const Vector3f& corner = mesh.vertices[triangle[0]];
  const Vector3f normal = (mesh.vertices[triangle[1]] - corner).cross(mesh.vertices[triangle[2]] - corner);
  return {normal.x(), normal.y(), normal.z(), normal.dot(corner)};
}

Vector3f cut(const Vector3f& behind, const Vector3f& ahead) {
  return behind + (ahead - behind) * ((kNear - behind.z()) / (ahead.z() - behind.z()));
}

// Closes the shape where the near plane cuts it.
void add_cuts(const Mesh& mesh, const Eigen::Isometry3f& camera_from_link, int link, std::vector<Fold>& folds) {
  std::vector<Vector3f> points(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, points.begin(), [&](const Vector3f& v) { return camera_from_link * v; });
  for (const auto& triangle : mesh.triangles) {
    Fold fold{.link = link};
    bool is_cut = false;
    for (int corner = 0; corner < 3; ++corner) {
      const Vector3f &from = points[triangle[corner]], &to = points[triangle[(corner + 1) % 3]];
      if ((from.z() < kNear) == (to.z() < kNear)) continue;
      is_cut = true;
      (to.z() < kNear ? fold.from : fold.to) = to.z() < kNear ? cut(to, from) : cut(from, to);
    }
    if (!is_cut) continue;
    const Vector3f &a = points[triangle[0]], &b = points[triangle[1]], &c = points[triangle[2]];
    fold.layers = (b - a).cross(c - a).dot(a) > 0 ? 1 : -1;
    folds.push_back(fold);
  }
}

void add_folds(const EdgeMesh& edges, const Pose& pose, int link, const Canvas& canvas, std::vector<Fold>& folds) {
  const Eigen::Isometry3f camera_from_link = pose.cast<float>();
  const Pinhole& lens = canvas.lens;
  Eigen::Array<int, 5, 1> outside = Eigen::Array<int, 5, 1>::Zero();
  for (int corner = 0; corner < 8; ++corner) {
    const Vector3f p = camera_from_link * edges.bounds.corner(Eigen::AlignedBox3f::CornerType(corner));
    const double x = lens.fx * p.x() + lens.cx * p.z(), y = lens.fy * p.y() + lens.cy * p.z();
    outside += Eigen::Array<int, 5, 1>(p.z() < kNear, x<0, y<0, x> canvas.width * p.z(), y> canvas.height * p.z());
  }
  if (outside.maxCoeff() == 8) return;
  if (outside[0] > 0) add_cuts(edges.mesh, camera_from_link, link, folds);

  const Vector3f eye = camera_from_link.inverse().translation();
  std::vector<float> layers(edges.ends.size() + kMostLanes);
  run(FoldFinding{edges.planes.data(), int(edges.ends.size()), {eye.x(), eye.y(), eye.z()}, layers.data()});
  std::vector<std::uint32_t> found(layers.size());
  std::size_t count = 0;
  for (std::uint32_t edge = 0; edge < edges.ends.size(); ++edge) {
    found[count] = edge;
    count += std::size_t(layers[edge] != 0);
  }
  for (const std::uint32_t edge : std::span(found).first(count)) {
    Fold fold{camera_from_link * edges.mesh.vertices[edges.ends[edge][0]],
              camera_from_link * edges.mesh.vertices[edges.ends[edge][1]], int(layers[edge]), link};
    if (fold.from.z() < kNear && fold.to.z() < kNear) continue;
    if (fold.from.z() < kNear) fold.from = cut(fold.from, fold.to);
    if (fold.to.z() < kNear) fold.to = cut(fold.to, fold.from);
    folds.push_back(fold);
  }
}

// The first whole number that is not below `value`, within 0 and `end`.
int first_from(float value, int end) {
  const float held = value > 0 ? std::min(value, float(end)) : 0;
  return int(held) + int(float(int(held)) < held);
}

void add_steps(const Vector2f& from, const Vector2f& to, int layers, const Canvas& canvas, std::uint8_t* steps) {
  const int start = first_from(from.x(), canvas.width), end = first_from(to.x(), canvas.width);
  if (start == end) return;
  const float slope = (to.y() - from.y()) / (to.x() - from.x());
  for (int x = std::min(start, end); x < std::max(start, end); ++x) {
    const int y = first_from(from.y() + slope * (float(x) - from.x()), canvas.height);
    if (y < canvas.height) steps[y * canvas.width + x] += std::uint8_t(start < end ? layers : -layers);
  }
}

// Where a fold crosses every so-many-th row or column with the robot on one side and free pixels on the other.
void add_crossings(const Fold& fold, const Vector2f& from, const Vector2f& to, const Canvas& canvas,
                   const std::uint8_t* covered, std::vector<Crossing>& crossings) {
  constexpr int kClear = 3;  // pixels
  const Vector2f way = to - from;
  const int along = int(std::abs(way.y()) > std::abs(way.x())), across = 1 - along;
  const std::array sizes{canvas.width, canvas.height}, strides{1, canvas.width};
  const int start = first_from(from[along], sizes[along]), end = first_from(to[along], sizes[along]);
  if (start == end) return;
  const int outwards = ((way[along] > 0) == (fold.layers > 0)) == (along == 1) ? 1 : -1;
  const int first = (std::min(start, end) + canvas.spacing - 1) / canvas.spacing * canvas.spacing;
  for (int line = first; line < std::max(start, end); line += canvas.spacing) {
    const float share = (float(line) - from[along]) / way[along], at = from[across] + share * way[across];
    const int free = first_from(at, sizes[across]) - int(outwards < 0);
    if (free < kClear || free >= sizes[across] - kClear) continue;
    const int pixel = line * strides[along] + free * strides[across], step = outwards * strides[across];
    if (covered[pixel] || covered[pixel + step] || covered[pixel + 2 * step] || !covered[pixel - step]) continue;
    const float in_space = share * fold.from.z() / (share * fold.from.z() + (1 - share) * fold.to.z());
    const Vector3f normal = (fold.to - fold.from).cross(fold.from).normalized();
    crossings.push_back(
        {4 * pixel + 2 * along + int(outwards > 0),
         std::abs(at - float(free)),
         {{fold.from + in_space * (fold.to - fold.from), fold.layers > 0 ? normal : -normal}, fold.link}});
  }
}

}  // namespace

EdgeMesh::EdgeMesh(const Mesh& from) : mesh(from) {
  struct Side {
    std::uint32_t high, triangle;
    bool rising;
  };
  // Sides are listed under their lower vertex, where a twin is among a few.
  std::vector<std::uint32_t> firsts(mesh.vertices.size() + 2);
  for (const auto& triangle : mesh.triangles) {
    for (int corner = 0; corner < 3; ++corner) ++firsts[std::min(triangle[corner], triangle[(corner + 1) % 3]) + 2];
  }
  for (std::size_t i = 1; i < firsts.size(); ++i) firsts[i] += firsts[i - 1];
  std::vector<Side> sides(3 * mesh.triangles.size());
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    for (int corner = 0; corner < 3; ++corner) {
      const std::uint32_t a = mesh.triangles[triangle][corner], b = mesh.triangles[triangle][(corner + 1) % 3];
      sides[firsts[std::min(a, b) + 1]++] = {std::max(a, b), triangle, a < b};
    }
  }
  for (std::uint32_t low = 0; low < mesh.vertices.size(); ++low) {
    bounds.extend(mesh.vertices[low]);
    const auto own = std::span(sides).subspan(firsts[low], firsts[low + 1] - firsts[low]);
    std::ranges::sort(own, {}, [](const Side& side) { return std::pair(side.high, side.triangle); });
    for (std::size_t i = 0; i < own.size();) {
      const std::size_t lane = ends.size() % kMostLanes;
      if (lane == 0) planes.resize(planes.size() + FoldFinding::kBlockFloats);
      ends.push_back({low, own[i].high});
      float* values = &planes[planes.size() - FoldFinding::kBlockFloats + lane];
      for (int taken = 0; taken < 2 && i < own.size() && own[i].high == ends.back()[1]; ++taken, ++i) {
        const Eigen::Vector4f plane = plane_of(mesh, mesh.triangles[own[i].triangle]);
        for (int k = 0; k < 4; ++k) values[(4 * taken + k) * kMostLanes] = own[i].rising ? plane[k] : -plane[k];
      }
    }
  }
}

std::vector<EdgeMesh> edge_meshes(const RobotModel& robot) {
  std::vector<EdgeMesh> links;
  links.reserve(robot.surfaces.size());
  for (const LinkSurface& surface : robot.surfaces) {
    links.emplace_back(surface.drawn.triangles.empty() ? surface.mesh : surface.drawn);
  }
  return links;
}

Silhouette draw_silhouette(std::span<const EdgeMesh> links, std::span<const std::optional<Pose>> camera_from_link,
                           const Canvas& canvas) {
  std::vector<Fold> folds;
  folds.reserve(4096);
  for (int link = 0; link < std::ssize(links); ++link) {
    if (camera_from_link[link] && !links[link].ends.empty()) {
      add_folds(links[link], *camera_from_link[link], link, canvas, folds);
    }
  }
  const Eigen::Array2f focal(canvas.lens.fx, canvas.lens.fy), centre(canvas.lens.cx, canvas.lens.cy);
  const auto project = [&](const Vector3f& p) -> Vector2f { return focal * p.head<2>().array() / p.z() + centre; };
  Silhouette silhouette{std::vector<std::uint8_t>(std::size_t(canvas.width) * canvas.height + kMostLanes)};
  std::uint8_t* covered = silhouette.covered.data();
  std::vector<std::array<Vector2f, 2>> seen(folds.size());
  for (std::size_t i = 0; i < folds.size(); ++i) {
    seen[i] = {project(folds[i].from), project(folds[i].to)};
    add_steps(seen[i][0], seen[i][1], folds[i].layers, canvas, covered);
  }
  for (int y = 1; y < canvas.height; ++y) {
    Bytes(covered + y * canvas.width, canvas.width) += Bytes(covered + (y - 1) * canvas.width, canvas.width);
  }
  std::vector<Crossing> crossings;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    add_crossings(folds[i], seen[i][0], seen[i][1], canvas, covered, crossings);
  }
  std::ranges::stable_sort(crossings, {},
                           [](const Crossing& crossing) { return std::tie(crossing.place, crossing.inset); });
  for (std::size_t i = 0; i < crossings.size(); ++i) {
    if (i == 0 || crossings[i].place != crossings[i - 1].place) silhouette.outline.push_back(crossings[i].point);
  }
  return silhouette;
}

void widen(std::vector<std::uint8_t>& covered, int width, int height, int radius) {
  std::vector<std::uint8_t> before;
  for (int done = 0; done < radius;) {
    const int step = std::min({2 * done + 1, radius - done, width - 1, height - 1});
    // Along the rows, and then down the columns as if they were one long row.
    for (const auto& [length, lines, shift] : {std::array{width, height, step}, {width * height, 1, step * width}}) {
      before = covered;
      for (int line = 0; line < lines; ++line) {
        std::uint8_t* __restrict to = &covered[std::size_t(line) * length];
        const std::uint8_t* from = &before[std::size_t(line) * length];
        for (int i = 0, end = length - shift; i < end; ++i) to[i] |= from[i + shift];
        for (int i = 0, end = length - shift; i < end; ++i) to[i + shift] |= from[i];
      }
    }
    done += std::max(step, 1);
  }
}

}  // namespace rigfit::pictures
