#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/terms/pictures/picture_batch.h"

namespace rigfit::pictures {

// Sums many batches' tallies and products at once, on one device. Several threads may use it at once.
class Summer {
 public:
  virtual ~Summer() = default;

  // Where the device finds these values, until the summer is destroyed. The caller keeps `borrowed` alive while it is
  // used.
  virtual const float* share(std::span<const float> borrowed) = 0;

  // The same for values that stay as they are for as long as the summer, however often they are shared.
  virtual const float* share_once(std::span<const float> borrowed) { return share(borrowed); }

  // Each batch's sums, sums_size(columns) floats apart. The batches all have the same columns.
  virtual std::vector<float> sum(std::span<const TrackBatch> batches) = 0;
  virtual std::vector<float> sum(std::span<const OutlineBatch> batches) = 0;
};

std::unique_ptr<Summer> make_cpu_summer();
std::unique_ptr<Summer> make_cuda_summer(int gpu);

}  // namespace rigfit::pictures
