#include "core/geometry/ray_caster.h"

#include <embree4/rtcore.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace rigfit {
namespace {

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

std::optional<RayCaster::Hit> RayCaster::cast(const Eigen::Vector3f& origin, const Eigen::Vector3f& direction) const {
  RTCRayHit query{.ray = {.org_x = origin.x(),
                          .org_y = origin.y(),
                          .org_z = origin.z(),
                          .dir_x = direction.x(),
                          .dir_y = direction.y(),
                          .dir_z = direction.z(),
                          .tfar = std::numeric_limits<float>::infinity(),
                          .mask = ~0U},
                  .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
  rtcIntersect1(scene_->handle.get(), &query);
  if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  const Eigen::Vector3f normal(query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z);
  return Hit{query.ray.tfar, query.hit.geomID, normal.normalized()};
}

}  // namespace rigfit
