#include "core/depth/sampled_views.h"

#include <algorithm>
#include <map>

namespace rigfit {

std::vector<int> shared_frames(const Session& session, int wanted) {
  std::map<int, int> cameras_in_frame;
  int live = 0;
  for (const DepthStream& stream : session.depth) {
    live += stream.exposures.empty() ? 0 : 1;
    for (const auto& exposure : stream.exposures) ++cameras_in_frame[exposure.first];
  }
  const auto seen_by = [&](int cameras) {
    std::vector<int> frames;
    for (const auto& [frame, count] : cameras_in_frame) {
      if (count >= cameras) frames.push_back(frame);
    }
    return frames;
  };
  const std::vector<int> complete = seen_by(std::max(live, 2));
  return std::ssize(complete) >= wanted ? complete : seen_by(2);
}

std::optional<Pose> base_from_mount(const Session& session, std::size_t camera, int frame) {
  if (!session.depth[camera].exposures.contains(frame)) return std::nullopt;
  if (session.cameras[camera].mount == Mount::base) return Pose::Identity();
  return session.motion.posture(frame).base_from_ee;
}

std::vector<Eigen::Vector3f> sample_points(const DepthImage& image, const ChamferSampling& sampling) {
  const Pinhole& lens = image.lens;
  std::vector<Eigen::Vector3f> points;
  const int stride = std::max(sampling.stride, image.shrunk);  // in the camera's own pixels
  for (int row = 0; row < image.height * image.shrunk; row += stride) {
    for (int column = 0; column < image.width * image.shrunk; column += stride) {
      const int u = column / image.shrunk, v = row / image.shrunk;
      const double z = image.values[std::size_t(v) * image.width + u] * image.metres_per_unit;
      if (z > 0 && z < sampling.max_depth) {
        points.emplace_back(float((u - lens.cx) / lens.fx * z), float((v - lens.cy) / lens.fy * z), float(z));
      }
    }
  }
  return points;
}

}  // namespace rigfit
