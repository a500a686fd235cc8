// The work of pixel_jobs.h on one pixel or edge. See base/lanes.h.

template <class Real>
RIGFIT_POINT Real loaded(const float* from) {
  Real value;
  load(from, value);
  return value;
}

template <class Real>
RIGFIT_POINT void halve(const Halving& job, int x, int y) {
  Real a, b, c, d;
  load_pairs(job.from.at(2 * x, 2 * y), a, b);
  load_pairs(job.from.at(2 * x, 2 * y + 1), c, d);
  store(0.25F * (a + b + c + d), job.to.at(x, y));
}

// The gradient's three products and the squared change, each summed over five pixels of a row.
template <class Real>
RIGFIT_POINT void sum_corner_row(const CornerRating& job, int x, int y) {
  Real sums[4] = {0.0F, 0.0F, 0.0F, 0.0F};
  for (int i = x - 2; i <= x + 2; ++i) {
    const Real across = loaded<Real>(job.now.at(i + 1, y)) - loaded<Real>(job.now.at(i - 1, y));
    const Real down = loaded<Real>(job.now.at(i, y + 1)) - loaded<Real>(job.now.at(i, y - 1));
    const Real change = loaded<Real>(job.now.at(i, y)) - loaded<Real>(job.before.at(i, y));
    sums[0] = sums[0] + across * across;
    sums[1] = sums[1] + across * down;
    sums[2] = sums[2] + down * down;
    sums[3] = sums[3] + change * change;
  }
  for (int i = 0; i < 4; ++i) store(sums[i], job.products[i].at(x, y));
}

// Shi and Tomasi's rating, as a mean squared gradient. A window that changed less than a shift of half a pixel would
// change it stands still, and gets none.
template <class Real>
RIGFIT_POINT void rate_corner(const CornerRating& job, int x, int y) {
  constexpr float kNoise = 25 * 2.5F * 2.5F;
  Real sums[4] = {0.0F, 0.0F, 0.0F, 0.0F};
  for (int row = y - 2; row <= y + 2; ++row) {
    for (int i = 0; i < 4; ++i) sums[i] = sums[i] + loaded<Real>(job.products[i].at(x, row));
  }
  const Real mean = 0.5F * (sums[0] + sums[2]), half_gap = 0.5F * (sums[0] - sums[2]);
  const Real weakest = mean - root(half_gap * half_gap + sums[1] * sums[1]);
  store(choose(sums[3] > 0.0625F * mean + kNoise, 0.01F * weakest, 0.0F), job.rating.at(x, y));
}

template <class Real>
RIGFIT_POINT void take_median(const MedianTaking& job, int pixel) {
  constexpr float kCovered = 1e9F;
  Real values[MedianTaking::kMostPictures];
  Real free = 0.0F;
  for (int i = 0; i < job.count; ++i) {
    Real covered;
    load_bytes(job.covered[i] + pixel, covered);
    free = free + choose(covered > 0.0F, 0.0F, 1.0F);
    Real value = choose(covered > 0.0F, kCovered, loaded<Real>(job.pictures[i] + pixel));
    // Only the lower half is kept in order, since the median lies there.
    const int kept = i < job.count / 2 + 1 ? i : job.count / 2 + 1;
    for (int place = 0; place < kept; ++place) {
      const Real lower = smaller(values[place], value);
      value = larger(values[place], value);
      values[place] = lower;
    }
    if (kept == i) values[i] = value;
  }
  Real median = kNoPixel;
  for (int place = 0; 2 * place < job.count; ++place) {
    median = choose(free > (place == 0 ? 1.5F : 2.0F * float(place) + 0.5F), values[place], median);
  }
  store(median, job.median + pixel);
}

template <class Real>
RIGFIT_POINT void find_fold(const FoldFinding& job, int edge) {
  const float* values = job.planes + edge / kMostLanes * FoldFinding::kBlockFloats + edge % kMostLanes;
  Real fold = 0.0F;
  for (int triangle = 0; triangle < 2; ++triangle, values += 4 * kMostLanes) {
    Real side = loaded<Real>(values + 3 * kMostLanes);
    for (int axis = 0; axis < 3; ++axis) side = side - job.eye[axis] * loaded<Real>(values + axis * kMostLanes);
    fold = fold + choose(side > 0.0F, 1.0F, choose(side < 0.0F, -1.0F, 0.0F));
  }
  store(fold, job.folds + edge);
}
