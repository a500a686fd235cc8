// See base/lanes.h.

// Adds a row's products to sums that are laid out by product_index.
template <int kColumns, class Real>
RIGFIT_POINT void add_products(const Real* row, Real weight, Real* sums) {
  for (int b = 0; b < kColumns; ++b) {
    const Real weighted = weight * row[b];
    for (int a = 0; a <= b; ++a) sums[product_index(a, b)] = sums[product_index(a, b)] + weighted * row[a];
  }
}

template <class Real>
RIGFIT_POINT void write_pose_columns(const Triple<Real>& shift, const Triple<Real>& turn, Real* row) {
  row[0] = shift.x;
  row[1] = shift.y;
  row[2] = shift.z;
  row[3] = turn.x;
  row[4] = turn.y;
  row[5] = turn.z;
}
