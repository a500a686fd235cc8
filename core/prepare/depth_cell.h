#pragma once

// What a DepthMap's cells mean, for code on any device.
namespace rigfit::surface {

constexpr float kNormalSteps = 511;  // a stored normal's length
constexpr float kMinFacing = 0.2F;   // cosine; a surface that is more edge-on than this may be a smeared edge

}  // namespace rigfit::surface
