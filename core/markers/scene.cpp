#include "core/markers/scene.h"

#include <algorithm>

namespace rigfit::markers {

std::set<int> repeated_ids(const Robot& robot, const std::vector<View>& views) {
  std::set<int> repeated;
  for (const View& view : views) {
    std::set<int> seen;
    for (const Detection& detection : view.found.markers) {
      if (!seen.insert(detection.id).second && robot.find_marker(detection.id)) repeated.insert(detection.id);
    }
  }
  return repeated;
}

std::vector<Sighting> sightings_in(const Robot& robot, const std::vector<View>& views) {
  const std::set<int> repeated = repeated_ids(robot, views);
  std::vector<Sighting> sightings;
  for (int view = 0; view < int(views.size()); ++view) {
    for (const Detection& detection : views[view].found.markers) {
      std::array<std::optional<Lens::Ray>, 4> rays;
      for (int i = 0; i < 4; ++i) rays[i] = views[view].lens.unproject(detection.corners[i]);
      const std::optional<int> marker = robot.find_marker(detection.id);
      if (!marker || repeated.contains(detection.id) ||
          !std::ranges::all_of(rays, &std::optional<Lens::Ray>::has_value)) {
        continue;
      }
      Sighting sighting{view, views[view].shot, *marker, detection.corners};
      sighting.inverted = detection.inverted;
      for (int i = 0; i < 4; ++i) {
        sighting.rays[i] = rays[i]->direction;
        sighting.pixels_per_unit[i] = rays[i]->pixels_per_unit;
      }
      if (is_convex(sighting.rays)) sightings.push_back(sighting);
    }
  }
  std::ranges::stable_sort(sightings, {}, &Sighting::marker);
  return sightings;
}

}  // namespace rigfit::markers
