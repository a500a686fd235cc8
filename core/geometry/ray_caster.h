#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/mesh.h"

namespace rigfit {

// Casts rays at a fixed set of meshes. Any number of threads may cast at once.
class RayCaster {
 public:
  struct Hit {
    float distance = 0;  // in lengths of the ray's direction
    std::size_t mesh = 0;
    Eigen::Vector3f normal;  // of any length
  };

  explicit RayCaster(std::span<const Mesh> meshes);
  ~RayCaster();

  bool is_blocked(const Eigen::Vector3f& origin, const Eigen::Vector3f& direction) const;

  // Rays from one point, in SIMD packets. Neighbours in the list should point nearly the same way.
  std::vector<std::optional<Hit>> cast(const Eigen::Vector3f& origin,
                                       std::span<const Eigen::Vector3f> directions) const;

 private:
  struct Scene;
  std::unique_ptr<Scene> scene_;
};

}  // namespace rigfit
