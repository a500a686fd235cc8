// Vectors of three for per-point code. See base/lanes.h.

template <class Real>
struct Triple {
  Real x, y, z;
};

template <class Real>
RIGFIT_POINT Real dot(const Triple<Real>& a, const Triple<Real>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class Real>
RIGFIT_POINT Triple<Real> cross(const Triple<Real>& a, const Triple<Real>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class Real>
RIGFIT_POINT Triple<Real> mix(Real a, const Triple<Real>& p, Real b, const Triple<Real>& q) {
  return {a * p.x + b * q.x, a * p.y + b * q.y, a * p.z + b * q.z};
}

template <class Real>
RIGFIT_POINT Triple<Real> rotate(const float (&m)[3][4], const Triple<Real>& p) {
  return {m[0][0] * p.x + m[0][1] * p.y + m[0][2] * p.z, m[1][0] * p.x + m[1][1] * p.y + m[1][2] * p.z,
          m[2][0] * p.x + m[2][1] * p.y + m[2][2] * p.z};
}

template <class Real>
RIGFIT_POINT Triple<Real> rotate_back(const float (&m)[3][4], const Triple<Real>& p) {
  return {m[0][0] * p.x + m[1][0] * p.y + m[2][0] * p.z, m[0][1] * p.x + m[1][1] * p.y + m[2][1] * p.z,
          m[0][2] * p.x + m[1][2] * p.y + m[2][2] * p.z};
}

template <class Real>
RIGFIT_POINT Triple<Real> shift_of(const float (&m)[3][4]) {
  return {m[0][3], m[1][3], m[2][3]};
}

template <class Real>
RIGFIT_POINT Triple<Real> transform(const float (&m)[3][4], const Triple<Real>& p) {
  const Triple<Real> turned = rotate(m, p);
  return {turned.x + m[0][3], turned.y + m[1][3], turned.z + m[2][3]};
}

template <class Real>
RIGFIT_POINT Triple<Real> load_triple(const float* from) {
  Triple<Real> result;
  load(from, result.x);
  load(from + kBlockPoints, result.y);
  load(from + 2 * kBlockPoints, result.z);
  return result;
}
