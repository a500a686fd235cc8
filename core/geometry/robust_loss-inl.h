// Robust losses, as the weight that each gives a residual: the loss's slope over the residual. See base/lanes.h.

// The square root of Tukey's biweight, which falls smoothly to nothing at `cutoff`.
template <class Real>
RIGFIT_POINT Real tukey_root_weight(Real squared_residual, Real squared_cutoff) {
  return larger(1.0F - squared_residual / squared_cutoff, 0.0F);
}

// Huber's loss is quadratic up to `knee` and linear beyond.
template <class Real>
RIGFIT_POINT Real huber_weight(Real residual, Real knee) {
  return knee / larger(magnitude(residual), knee);
}
