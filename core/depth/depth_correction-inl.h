// The shapes of depth_correction.h. See base/lanes.h.

// `u` and `v` run from -1 to 1 across the picture. The warps are Legendre polynomials in them.
template <class Real>
RIGFIT_POINT void depth_shapes(Real z, Real u, Real v, Real* shapes) {
  const Real squared = z * z;
  const Real bow_u = 1.5F * u * u - 0.5F;
  shapes[kDepthScale] = z;
  shapes[kDepthOffset] = 1.0F;
  shapes[kDisparityBias] = squared;
  shapes[kFirstWarp] = squared * u;
  shapes[kFirstWarp + 1] = squared * v;
  shapes[kFirstWarp + 2] = squared * bow_u;
  shapes[kFirstWarp + 3] = squared * u * v;
  shapes[kFirstWarp + 4] = squared * (1.5F * v * v - 0.5F);
  shapes[kFirstWarp + 5] = squared * u * (2.5F * u * u - 1.5F);
  shapes[kFirstWarp + 6] = squared * bow_u * v;
}

template <class Real>
RIGFIT_POINT Real corrected_depth(Real z, const Real* shapes, const float* coefficients) {
  for (int term = 0; term < kDepthTerms; ++term) z = z + coefficients[term] * shapes[term];
  return z;
}
