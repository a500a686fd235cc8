#include "core/geometry/ray_caster.h"

#include <embree4/rtcore.h>

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

namespace rigfit {
namespace {

constexpr float kEndless = std::numeric_limits<float>::infinity();

template <class Element>
void copy_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format, const std::vector<Element>& elements) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(Element), elements.size());
  if (!buffer) throw std::bad_alloc();
  std::ranges::copy(elements, static_cast<Element*>(buffer));
}

}  // namespace

struct RayCaster::Scene {
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device{rtcNewDevice(nullptr), rtcReleaseDevice};
  std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> handle{rtcNewScene(device.get()), rtcReleaseScene};
};

RayCaster::RayCaster(std::span<const Mesh> meshes) : scene_(std::make_unique<Scene>()) {
  if (!scene_->handle) throw std::runtime_error("the ray caster cannot start on this processor");
  rtcSetSceneFlags(scene_->handle.get(), RTC_SCENE_FLAG_ROBUST);
  for (unsigned id = 0; id < meshes.size(); ++id) {
    if (meshes[id].triangles.empty()) continue;
    RTCGeometry geometry = rtcNewGeometry(scene_->device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcAttachGeometryByID(scene_->handle.get(), geometry, id);
    rtcReleaseGeometry(geometry);
    copy_buffer(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, meshes[id].vertices);
    copy_buffer(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, meshes[id].triangles);
    rtcCommitGeometry(geometry);
  }
  rtcCommitScene(scene_->handle.get());
}

RayCaster::~RayCaster() = default;

bool RayCaster::is_blocked(const Eigen::Vector3f& origin, const Eigen::Vector3f& direction) const {
  RTCRay ray{.org_x = origin.x(),
             .org_y = origin.y(),
             .org_z = origin.z(),
             .dir_x = direction.x(),
             .dir_y = direction.y(),
             .dir_z = direction.z(),
             .tfar = kEndless,
             .mask = ~0U};
  rtcOccluded1(scene_->handle.get(), &ray);
  return ray.tfar < 0;
}

std::vector<std::optional<RayCaster::Hit>> RayCaster::cast(const Eigen::Vector3f& origin,
                                                           std::span<const Eigen::Vector3f> directions) const {
  constexpr std::size_t kPacket = 8;
  alignas(32) constexpr std::array<int, kPacket> kAllValid{-1, -1, -1, -1, -1, -1, -1, -1};
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  RTCRayHit8 packet{};
  RTCRay8& rays = packet.ray;
  const RTCHit8& found = packet.hit;
  std::ranges::fill(rays.org_x, origin.x());
  std::ranges::fill(rays.org_y, origin.y());
  std::ranges::fill(rays.org_z, origin.z());
  std::ranges::fill(rays.mask, ~0U);
  std::vector<std::optional<Hit>> hits(directions.size());
  for (std::size_t first = 0; first < hits.size(); first += kPacket) {
    const std::size_t count = std::min(kPacket, hits.size() - first);
    for (std::size_t lane = 0; lane < kPacket; ++lane) {
      const Eigen::Vector3f& direction = directions[first + std::min(lane, count - 1)];
      rays.dir_x[lane] = direction.x();
      rays.dir_y[lane] = direction.y();
      rays.dir_z[lane] = direction.z();
    }
    std::ranges::fill(rays.tfar, kEndless);
    std::ranges::fill(packet.hit.geomID, RTC_INVALID_GEOMETRY_ID);
    rtcIntersect8(kAllValid.data(), scene_->handle.get(), &packet, &arguments);
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (found.geomID[lane] == RTC_INVALID_GEOMETRY_ID) continue;
      hits[first + lane] = {
          rays.tfar[lane], found.geomID[lane], {found.Ng_x[lane], found.Ng_y[lane], found.Ng_z[lane]}};
    }
  }
  return hits;
}

}  // namespace rigfit
