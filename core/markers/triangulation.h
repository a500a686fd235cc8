#pragma once

#include <span>

#include "core/markers/scene.h"

namespace rigfit::markers {

// Stages 3 and 3b: each marker that enough located cameras see. A view that disagrees with the others is not used.
std::vector<ObservedMarker> triangulate_centres(const Robot& robot, const std::vector<View>& views);
std::vector<ObservedMarker> triangulate_marker_poses(const Robot& robot, const std::vector<View>& views);

// The same for the sightings of one marker, from two views on, without its id and the cameras' names.
std::optional<ObservedMarker> triangulate_marker(const std::vector<View>& views, std::span<const Sighting> sightings);

// Splits sightings_in() into those of one marker at one instant.
std::vector<std::span<const Sighting>> by_marker(std::span<const Sighting> sightings);

}  // namespace rigfit::markers
