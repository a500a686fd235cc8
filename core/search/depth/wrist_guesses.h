#pragma once

#include <span>
#include <vector>

#include "core/prepare/problem.h"

namespace rigfit::surface {

// A wrist camera's tilt and height follow from the table, but along the table only nearby features can pull it. So
// these are `mount` and 18 poses beside it, up to `range` away.
std::vector<Pose> sideways_guesses(const Pose& mount, double range);

// The pose of the robot's link that has the name of the view's camera, if there is one on the tool.
std::optional<Pose> modelled_mount(const Problem& problem, int camera, int frame);

// Rough mounts, from nothing but a wrist camera's views: those that make a large plane level, and those that keep the
// camera looking at one place as the wrist turns.
std::vector<Pose> mounts_from_views(const Problem& problem, std::span<const int> views);

}  // namespace rigfit::surface
