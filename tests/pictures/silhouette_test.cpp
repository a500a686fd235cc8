#include "core/prepare/pictures/silhouette.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "core/base/random.h"
#include "core/geometry/ray_caster.h"
#include "tests/depth/instruction_sets.h"

namespace rigfit::test {
namespace {

using namespace pictures;

constexpr Canvas kCanvas{{70, 72, 47.2, 30.6}, 96, 64};

Silhouette draw(const Mesh& mesh, const Pose& pose) {
  const EdgeMesh edges(mesh);
  const std::optional<Pose> placed = pose;
  return draw_silhouette({&edges, 1}, {&placed, 1}, kCanvas);
}

TEST_CASE("a silhouette covers the pixels whose rays hit, however untidy the mesh and wherever it lies") {
  Random random(GENERATE(range(0, 12)));
  const auto some = [&](double size) {
    return Vector3{random.normal(0, size), random.normal(0, size), random.normal(0, size)};
  };
  Mesh mesh = cylinder_mesh(0.04, 1.5);  // long enough to pass behind the camera
  mesh.add(box_mesh({0.1, 0.2, 0.15}), pose_from_xyz_rpy(some(0.05), some(1)));
  mesh.add(ellipsoid_mesh({0.1, 0.05, 0.08}), pose_from_xyz_rpy(some(0.08), some(1)));
  for (auto& triangle : mesh.triangles) {
    if (random.uniform() < 0.3) std::swap(triangle[0], triangle[1]);
  }
  std::erase_if(mesh.triangles, [&](const auto&) { return random.uniform() < 0.1; });
  const Pose pose = pose_from_xyz_rpy(Vector3(0.12, 0.05, 0.45) + some(0.02), some(0.4));

  Mesh placed;
  placed.add(mesh, pose);
  std::vector<Eigen::Vector3f> rays;
  for (int pixel = 0; pixel < kCanvas.width * kCanvas.height; ++pixel) {
    const int x = pixel % kCanvas.width, y = pixel / kCanvas.width;
    rays.emplace_back((x - kCanvas.lens.cx) / kCanvas.lens.fx, (y - kCanvas.lens.cy) / kCanvas.lens.fy, 1);
  }
  const auto hits = RayCaster({&placed, 1}).cast(Eigen::Vector3f::Zero(), rays);
  REQUIRE(std::ranges::count(hits, true, [](const auto& hit) { return hit.has_value(); }) > 300);
  on_each_instruction_set([&] {
    const Silhouette silhouette = draw(mesh, pose);
    int wrong = 0;
    for (std::size_t i = 0; i < hits.size(); ++i) {
      if (!hits[i] || hits[i]->distance > 0.02F) wrong += int(hits[i].has_value() != (silhouette.covered[i] != 0));
    }
    CHECK(wrong <= 2);
  });
}

TEST_CASE("an outline lies on the outermost edge to a fraction of a pixel, and its normals point away") {
  Mesh mesh = box_mesh({0.3, 0.2, 0.001});
  mesh.add(box_mesh({0.298, 0.198, 0.001}), pose_from_xyz_rpy({0, 0, -0.001}));  // a third of a pixel inside it
  const Pose pose = pose_from_xyz_rpy({0.01, 0, 0.5}, {0, 0, 0.3});
  const std::vector<OutlinePoint> outline = draw(mesh, pose).outline;
  CHECK(outline.size() > 110);
  for (const OutlinePoint& point : outline) {
    const Vector3 on_box = pose.inverse() * point.surfel.point.cast<double>();
    const Vector3 outside = pose.inverse() * (point.surfel.point + 0.01F * point.surfel.normal).cast<double>();
    const auto beyond = [](const Vector3& at) { return std::max(std::abs(at.x()) - 0.15, std::abs(at.y()) - 0.1); };
    CHECK(std::abs(beyond(on_box)) < 1e-5);
    CHECK(beyond(outside) > 0.009);
  }
}

TEST_CASE("widening covers a square around each covered pixel") {
  const int radius = GENERATE(0, 1, 2, 5, 30);
  constexpr int kWidth = 23, kHeight = 17, kX = 20, kY = 3;
  std::vector<std::uint8_t> covered(kWidth * kHeight);
  covered[kY * kWidth + kX] = 2;
  widen(covered, kWidth, kHeight, radius);
  for (int pixel = 0; pixel < kWidth * kHeight; ++pixel) {
    REQUIRE((covered[pixel] != 0) ==
            (std::max(std::abs(pixel % kWidth - kX), std::abs(pixel / kWidth - kY)) <= radius));
  }
}

}  // namespace
}  // namespace rigfit::test
