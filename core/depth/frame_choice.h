#pragma once

#include <vector>

#include "core/depth/session.h"

namespace rigfit {

// Up to `count` of the candidate frames, most useful first: each is the one whose posture differs most from those
// before it. Where the robot stands still, they are spread over time instead.
std::vector<int> frames_by_pose_variety(const Motion& motion, const std::vector<int>& candidates, int count);

// Moves each of the first `wanted` frames to a key frame of all the session's videos, where one is near and still free.
std::vector<int> with_key_frames(const Session& session, std::vector<int> ranked, int wanted);

// Call it for all the frames that are about to be read, before the first of them is.
void expect_read(const Session& session, std::size_t camera, int frame);

}  // namespace rigfit
