// The matcher's stages. Each works on one pixel or cell, or a vector of them, and never writes a plane that it reads.

constexpr int kRefinements = 2;
constexpr float kGreyNoise = 1.0F;       // variance of the eyes' difference that compression alone leaves
constexpr float kMisfitShare = 0.125F;   // a cell weighs less by this share of its own squared difference,
constexpr float kContrastShare = 0.05F;  // and of its power, so that one strong edge does not rule its window
constexpr float kRowErrorWeight = 30;    // rectification is good to a fraction of a pixel
constexpr float kSlopeWeight = 10;       // keeps the slope where the evidence says nothing about it
constexpr float kSeedWeight = 100;
constexpr float kSeedReach = 1.5F;  // neighbours further than this from a cell's plane lie on another surface
constexpr float kReach = 0.6F;
constexpr float kMinCorrelation = 0.6F;
constexpr float kMaxSigma = 0.3F;  // as the weights have it; the true error is several times smaller
constexpr float kMaxLastStep = 0.3F;
constexpr float kMinSupport = 23;       // of 25 cells,
constexpr float kSupportReach = 0.45F;  // this near the plane
constexpr float kMaxRipple = 0.3F;
constexpr float kRestoredBend = 1.5F;  // over 1, because the fit flattens curves too

template <class T>
RIGFIT_POINT T at(const Plane& plane, int x, int y) {
  T value;
  load(plane.row(y) + x, value);
  return value;
}

// The weights of a 5 x 5 window.
RIGFIT_POINT float nearness(int i, int j) { return (1 - 0.15F * float(i * i)) * (1 - 0.15F * float(j * j)); }

// A cell's 2 x 2 pixels with the ring around them.
template <class T>
RIGFIT_POINT void load_patch(const Plane& plane, int x, int y, T (&patch)[4][4]) {
  for (int j = 0; j < 4; ++j) {
    const float* row = plane.row(2 * y - 1 + j) + 2 * x;
    load_pairs(row - 1, patch[j][0], patch[j][1]);
    load_pairs(row + 1, patch[j][2], patch[j][3]);
  }
}

// Taking away the local mean removes most of what differs between two cameras' exposures.
struct KeepDetail {
  Plane picture, detail;
  float grey_per_unit;

  template <class T>
  RIGFIT_POINT void run(int x, int y) const {
    T sum = 0.0F;
    for (int j = -2; j <= 2; ++j) {
      T row = 0.0F;
      for (int i = -2; i <= 2; ++i) row = row + at<T>(picture, x + i, y + j);
      sum = sum + row;
    }
    store((25.0F * at<T>(picture, x, y) - sum) * (grey_per_unit / 25), detail.row(y) + x);
  }
};

struct Halve {
  Plane picture, halved;

  template <class T>
  RIGFIT_POINT void run(int x, int y) const {
    T patch[4][4], rows[4];
    load_patch(picture, x, y, patch);
    for (int j = 0; j < 4; ++j) rows[j] = patch[j][0] + patch[j][3] + 3.0F * (patch[j][1] + patch[j][2]);
    store(rows[0] + rows[3] + 3.0F * (rows[1] + rows[2]), halved.row(y) + x);
  }
};

struct TakeCensus {
  Plane halved;
  Census census;
  int width;

  template <class T>
  RIGFIT_POINT void run(int x, int y) const {
    const T centre = at<T>(halved, x, y);
    for (int byte = 0; byte < kCensusBytes; ++byte) {
      T bits = 0.0F;
      for (int bit = 0; bit < 8; ++bit) {
        const int place = 8 * byte + bit + (8 * byte + bit >= 12 ? 1 : 0);  // of the 5 x 5, without the centre
        bits = bits + choose(at<T>(halved, x + place % 5 - 2, y + place / 5 - 2) < centre, float(1 << bit), 0.0F);
      }
      store_byte(bits, census.bytes[byte] + y * width + x);
    }
  }
};

// Lets the first fit smooth the paths' disparities and find their slopes.
struct Seed {
  Field field;
  Evidence evidence;

  template <class T>
  RIGFIT_POINT void run(int x, int y) const {
    store(at<T>(field.disparity, x, y), evidence.disparity.row(y) + x);
    store(T(kSeedWeight), evidence.xx.row(y) + x);
    const Plane cleared[] = {field.slope_x, field.slope_y, evidence.xy, evidence.yy, evidence.xe, evidence.ye};
    for (const Plane& plane : cleared) store(T(0.0F), plane.row(y) + x);
  }
};

// Compares a cell's pixels with the right eye's where its plane puts them (Lucas-Kanade). Unlike a curve through the
// paths' costs, this does not favour whole disparities, and it holds on slanted surfaces.
struct Compare {
  Plane left, right;
  Field field;
  Evidence evidence;
  Shape shape;

  template <class T>
  RIGFIT_POINT void run(int x, int y) const {
    T column, patch[4][4];
    count_from(x, column);
    load_patch(left, x, y, patch);
    const T disparity = at<T>(field.disparity, x, y), in_right = column - disparity;
    const T slope_x = at<T>(field.slope_x, x, y), slope_y = at<T>(field.slope_y, x, y);
    const auto inside = disparity > 0.0F && in_right > 2.0F && column < float(shape.width - 2) &&
                        magnitude(slope_x) + magnitude(slope_y) < 2.0F;
    T xx = 0.0F, xy = 0.0F, yy = 0.0F, xe = 0.0F, ye = 0.0F, ee = 0.0F, power = 0.0F;
    for (int pixel = 0; pixel < 4; ++pixel) {
      const int i = pixel % 2, j = pixel / 2;
      const T tilt = slope_x * (float(i) - 0.5F) + slope_y * (float(j) - 0.5F);
      const T place = choose(inside, 2.0F * in_right + float(i) - tilt, 0.0F), whole = whole_part(place);
      const T first = gather(right.row(2 * y + j), whole), own = patch[j + 1][i + 1];
      const T other = first + (place - whole) * (gather(right.row(2 * y + j) + 1, whole) - first);
      const T gx = patch[j + 1][i + 2] - patch[j + 1][i], gy = patch[j + 2][i + 1] - patch[j][i + 1], e = other - own;
      xx = xx + gx * gx, xy = xy + gx * gy, yy = yy + gy * gy;
      xe = xe + gx * e, ye = ye + gy * e, ee = ee + e * e;
      power = power + own * own + other * other;
    }
    const T weight = 1.0F / (kGreyNoise + kMisfitShare * ee + kContrastShare * power);
    const bool on_border = y < 2 || y >= shape.height - 2;
    store(choose(inside, on_border ? T(0.0F) : disparity, 0.0F), evidence.disparity.row(y) + x);
    store(weight * xx, evidence.xx.row(y) + x);
    store(weight * xy, evidence.xy.row(y) + x);
    store(weight * yy, evidence.yy.row(y) + x);
    store(weight * xe, evidence.xe.row(y) + x);
    store(weight * ye, evidence.ye.row(y) + x);
    store(weight * ee, evidence.ee.row(y) + x);
    store(weight * power, evidence.power.row(y) + x);
  }
};

// The normal equations for a change of a cell's plane (disparity, slope across, slope down) and an offset between the
// eyes' rows, with the right-hand side as a fifth column. Only the upper triangle is kept.
template <class T>
struct PlaneEquations {
  T m[4][5];
  T misfit = 0.0F;
  T power = 0.0F;

  RIGFIT_POINT PlaneEquations() {
    for (int i = 0; i < 20; ++i) m[i / 5][i % 5] = 0.0F;
    m[0][0] = 1e-3F;
    m[1][1] = m[2][2] = kSlopeWeight;
    m[3][3] = kRowErrorWeight;
  }

  // Adds the cell (i, j) away, whose evidence lies at (x, y) and was taken `offset` from the plane.
  RIGFIT_POINT void add(const Evidence& evidence, int x, int y, float i, float j, T weight, T offset) {
    const T xx = weight * at<T>(evidence.xx, x, y), xy = weight * at<T>(evidence.xy, x, y);
    const T xe = weight * at<T>(evidence.xe, x, y) + xx * offset;
    const float basis[3] = {1, i, j};
    for (int a = 0; a < 3; ++a) {
      for (int b = a; b < 3; ++b) m[a][b] = m[a][b] + xx * (basis[a] * basis[b]);
      m[a][3] = m[a][3] + xy * basis[a];
      m[a][4] = m[a][4] + xe * basis[a];
    }
    m[3][3] = m[3][3] + weight * at<T>(evidence.yy, x, y);
    m[3][4] = m[3][4] + weight * at<T>(evidence.ye, x, y) + xy * offset;
    misfit = misfit + weight * at<T>(evidence.ee, x, y);
    power = power + weight * at<T>(evidence.power, x, y);
  }

  // Eliminates from the last unknown, which leaves m[0][0] as one over the disparity's variance.
  RIGFIT_POINT void solve(T (&step)[3]) {
    for (int last = 3; last > 0; --last) {
      for (int a = 0; a < last; ++a) {
        const T share = m[a][last] / m[last][last];
        for (int b = a; b < last; ++b) m[a][b] = m[a][b] - share * m[b][last];
        m[a][4] = m[a][4] - share * m[last][4];
      }
    }
    step[0] = m[0][4] / m[0][0];
    step[1] = (m[1][4] - m[0][1] * step[0]) / m[1][1];
    step[2] = (m[2][4] - m[0][2] * step[0] - m[1][2] * step[1]) / m[2][2];
  }
};

// Fits each cell's plane to the evidence of the 5 x 5 cells around it, and judges whether that is enough to be sure.
struct Fit {
  Evidence evidence;
  Field field, fitted;
  Plane sure;
  float reach;

  template <class T>
  RIGFIT_POINT void run(int x, int y) const {
    const T disparity = at<T>(evidence.disparity, x, y);
    const T slope_x = at<T>(field.slope_x, x, y), slope_y = at<T>(field.slope_y, x, y);
    PlaneEquations<T> equations;
    for (int j = -2; j <= 2 && any(disparity > 0.0F); ++j) {
      for (int i = -2; i <= 2; ++i) {
        const T other = at<T>(evidence.disparity, x + i, y + j);
        const T offset = other - (disparity + slope_x * float(i) + slope_y * float(j));
        const T weight = choose(other > 0.0F && magnitude(offset) < reach, nearness(i, j), 0.0F);
        equations.add(evidence, x + i, y + j, float(i), float(j), weight, offset);
      }
    }
    T step[3];
    equations.solve(step);
    const T moved = choose(disparity > 0.0F && magnitude(step[0]) < 1.0F, disparity + step[0], 0.0F);
    store(moved, fitted.disparity.row(y) + x);
    store(choose(moved > 0.0F, slope_x + step[1], 0.0F), fitted.slope_x.row(y) + x);
    store(choose(moved > 0.0F, slope_y + step[2], 0.0F), fitted.slope_y.row(y) + x);
    const auto alike = equations.misfit < (1 - kMinCorrelation) * equations.power;
    const auto pinned_down = equations.m[0][0] > 1 / (kMaxSigma * kMaxSigma);
    store(choose(alike && pinned_down && magnitude(step[0]) < kMaxLastStep, moved, 0.0F), sure.row(y) + x);
  }
};

// Keeps the cells that have their own surface all around. An outline lends its disparity to the cells on both sides.
struct Trim {
  Field field;
  Plane sure, trimmed;

  template <class T>
  RIGFIT_POINT void run(int x, int y) const {
    const T disparity = at<T>(sure, x, y), slope_x = at<T>(field.slope_x, x, y), slope_y = at<T>(field.slope_y, x, y);
    T support = 0.0F;
    for (int j = -2; j <= 2; ++j) {
      for (int i = -2; i <= 2; ++i) {
        const T offset = at<T>(field.disparity, x + i, y + j) - (disparity + slope_x * float(i) + slope_y * float(j));
        support = support + choose(magnitude(offset) < kSupportReach, 1.0F, 0.0F);
      }
    }
    store(choose(support > kMinSupport - 0.5F, disparity, 0.0F), trimmed.row(y) + x);
  }
};

// Moves a cell by `share` of the way to the mean of its 9 x 9 window. It takes opposite neighbours in pairs, so that
// holes do not bend a plane. Normals need this; a second pass with a negative share gives curved surfaces their bend
// back.
struct Smooth {
  Plane from, to;
  float share;

  template <class T>
  RIGFIT_POINT void run(int x, int y) const {
    const T centre = at<T>(from, x, y);
    T sum = 0.0F, weights = 0.5F;
    for (int place = 0; place < 12; ++place) {
      const int i = place % 5 - 2, j = place / 5 - 2;
      const T one = at<T>(from, x + 2 * i, y + 2 * j), other = at<T>(from, x - 2 * i, y - 2 * j);
      const T ripple = 0.5F * (one + other) - centre;
      const T weight = choose(one * other > 0.0F && magnitude(ripple) < kMaxRipple, nearness(i, j), 0.0F);
      sum = sum + weight * ripple;
      weights = weights + weight;
    }
    store(choose(centre > 0.0F, centre + share * sum / weights, 0.0F), to.row(y) + x);
  }
};

// `device.each` runs a stage over a grid, and `device.follow_paths` fills the first field's disparity from the census.
template <class Device>
void run_stages(Device& device, const Planes& planes) {
  const Shape& shape = planes.shape;
  const auto each_cell = [&](const auto& stage) { device.each(stage, shape.width, shape.height); };
  for (int eye = 0; eye < 2; ++eye) {
    device.each(KeepDetail{planes.picture[eye], planes.detail[eye], shape.grey_per_unit}, 2 * shape.width,
                2 * shape.height);
    each_cell(Halve{planes.picture[eye], planes.halved[eye]});
    each_cell(TakeCensus{planes.halved[eye], planes.census[eye], shape.width});
  }
  device.follow_paths(planes);
  each_cell(Seed{planes.fields[0], planes.evidence});
  for (int round = 0; round <= kRefinements; ++round) {
    const Field &field = planes.fields[round % 2], &fitted = planes.fields[1 - round % 2];
    if (round > 0) each_cell(Compare{planes.detail[0], planes.detail[1], field, planes.evidence, shape});
    each_cell(Fit{planes.evidence, field, fitted, planes.sure, round == 0 ? kSeedReach : kReach});
  }
  each_cell(Trim{planes.fields[1 - kRefinements % 2], planes.sure, planes.trimmed});
  each_cell(Smooth{planes.trimmed, planes.smoothed, 1});
  each_cell(Smooth{planes.smoothed, planes.answer, -kRestoredBend});
}
