// The work for one point of an OutlineBatch. See base/lanes.h.

// In a picture, from the outline outwards.
template <class Real>
struct SearchLine {
  Real x, y, across, down;
};

template <class Real>
RIGFIT_POINT Real within(Real value, int size) {
  return smaller(larger(value, 0.0F), float(size) - 1.01F);
}

// From 1 where a pixel is surely the robot's to -1 where it surely is not. What is not the robot mostly looks like the
// background, where that is known; shadows and moved objects have only the surroundings' colours to go by.
template <class Real>
RIGFIT_POINT Real robot_vote(const OutlineBatch& batch, Real pixel, const Colour<Real>& colour) {
  constexpr float kChanged = 0.15F;
  const Real shares = gather(batch.colours, bin_of(colour)), steps = whole_part(shares * (1 / kShareSteps));
  const Real robot = steps * (1 / kShareSteps);
  Real other = (shares - kShareSteps * steps) * (1 / kShareSteps);
  if (batch.background) {
    const Real background = gather(batch.background, pixel);
    other = choose(background < 0.0F, other, kChanged * other + likeness(colour, background, batch.gain));
  }
  return (robot - other) / (robot + other);
}

template <class Real>
struct Boundary {
  Real offset, clarity;
};

// The place on the line, to a pixel or so, that best has the robot before it and something else beyond.
template <class Real>
RIGFIT_POINT Boundary<Real> find_boundary(const OutlineBatch& batch, const SearchLine<Real>& line) {
  constexpr int kMostPlaces = 7, kContext = 3;  // samples to either side
  constexpr float kHalfEdge = 0.8F;             // a step of lightness that is half believed
  const float spacing = batch.reach > kMostPlaces ? batch.reach / kMostPlaces : 1;
  const int places = int(floorf(batch.reach / spacing + 0.5F)), samples = 2 * (places + kContext);
  Real votes_before[2 * (kMostPlaces + kContext) + 1], steps[2 * (kMostPlaces + kContext)];
  votes_before[0] = 0.0F;
  Colour<Real> last{0.0F, 0.0F, 0.0F};
  for (int i = 0; i < samples; ++i) {
    const float offset = spacing * (float(i - places - kContext) + 0.5F);
    const Real pixel = whole_part(within(line.y + offset * line.down, batch.height) + 0.5F) * float(batch.width) +
                       whole_part(within(line.x + offset * line.across, batch.width) + 0.5F);
    const Colour<Real> colour = colour_of(gather(batch.picture, pixel));
    votes_before[i + 1] = votes_before[i] + robot_vote(batch, pixel, colour);
    steps[i] = root(colour_gap(colour, last));
    last = colour;
  }
  Boundary<Real> best{0.0F, 0.0F};
  Real best_score = -1e9F;
  for (int place = -places; place <= places; ++place) {
    const int i = place + places + kContext;
    const Real parting =
        (2.0F * votes_before[i] - votes_before[i - kContext] - votes_before[i + kContext]) * (0.5F / kContext);
    const Real step = steps[i] + 0.4F * (steps[i - 1] + steps[i + 1]), edge = step / (step + kHalfEdge);
    const Real score = parting + edge - 0.4F * float(place * place) / float(places * places);
    const Real clarity = edge * smaller(larger(2.0F * parting, 0.0F), 1.0F);
    best = {choose(score > best_score, spacing * float(place), best.offset),
            choose(score > best_score, clarity, best.clarity)};
    best_score = larger(score, best_score);
  }
  return best;
}

template <class Real>
RIGFIT_POINT Real luma_between(const OutlineBatch& batch, Real x, Real y) {
  const Real left = whole_part(x), top = whole_part(y), right = x - left, down = y - top;
  const Real pixel = top * float(batch.width) + left;
  const auto row = [&](const float* pixels) {
    const Real first = whole_part(gather(pixels, pixel) * (1 / kLumaStep));
    return first + right * (whole_part(gather(pixels + 1, pixel) * (1 / kLumaStep)) - first);
  };
  const Real upper = row(batch.picture);
  return upper + down * (row(batch.picture + batch.width) - upper);
}

// Moves a boundary to the middle of the luma's slope there. Returns 1 if it is brighter inside, or -1.
template <class Real>
RIGFIT_POINT Real centre_on_slope(const OutlineBatch& batch, const SearchLine<Real>& line, Boundary<Real>& boundary) {
  constexpr int kSlopes = 7;
  constexpr float kSpacing = 0.7F;
  constexpr float kWindow = 2;  // pixels to either side of the middle
  constexpr float kFaint = 2;   // a slope that is as good as none
  Real lumas[kSlopes + 1];
  for (int i = 0; i <= kSlopes; ++i) {
    const Real offset = boundary.offset + kSpacing * (float(i) - 0.5F * kSlopes);
    lumas[i] = luma_between(batch, within(line.x + offset * line.across, batch.width),
                            within(line.y + offset * line.down, batch.height));
  }
  const Real polarity = choose(lumas[2] + lumas[3] > lumas[kSlopes - 2] + lumas[kSlopes - 3], 1.0F, -1.0F);
  // The window follows the middle, or that would lean towards where the search began, and so towards the model.
  Real middle = 0.0F;
  for (int pass = 0; pass < 3; ++pass) {
    Real mass = kFaint * kFaint, moment = 0.0F;
    for (int i = 0; i < kSlopes; ++i) {
      const Real slope = larger(polarity * (lumas[i] - lumas[i + 1]), 0.0F);
      const Real off = kSpacing * (float(i) + 0.5F - 0.5F * kSlopes) - middle;
      const Real weight = slope * slope * larger(1.0F - off * off * (1 / (kWindow * kWindow)), 0.0F);
      mass = mass + weight;
      moment = moment + weight * off;
    }
    middle = middle + moment / mass;
  }
  boundary.offset = boundary.offset + middle;
  return polarity;
}

// A point of the outline in the camera's frame, and its line in the picture.
template <class Real>
struct Placed {
  Triple<Real> point, normal;
  Real nearness;
  SearchLine<Real> line;
  Real in_view;  // 1 or 0
};

template <class Real>
RIGFIT_POINT Placed<Real> place_point(const OutlineBatch& batch, int index) {
  constexpr float kNearest = 0.02F;
  const float* values = batch.outline.blocks + index / kBlockPoints * kBlockFloats + index % kBlockPoints;
  const Triple<Real> normal = rotate(batch.camera_from_part, load_triple<Real>(values + 3 * kBlockPoints));
  const Triple<Real> point =
      mix<Real>(1.0F, transform(batch.camera_from_part, load_triple<Real>(values)), batch.swell, normal);
  const LensData& lens = batch.lens;
  const Real nearness = 1.0F / larger(point.z, kNearest);
  const Real length = root(normal.x * normal.x + normal.y * normal.y + 1e-12F);
  const SearchLine<Real> line{lens.fx * point.x * nearness + lens.cx, lens.fy * point.y * nearness + lens.cy,
                              normal.x / length, normal.y / length};
  const auto in_view = length > 0.1F && point.z > kNearest && line.x > 1.0F && line.y > 1.0F &&
                       line.x < float(batch.width - 2) && line.y < float(batch.height - 2);
  return {point, normal, nearness, line, choose(in_view, 1.0F, 0.0F)};
}

template <class Real>
RIGFIT_POINT void add_edge(const OutlineBatch& batch, const Placed<Real>& placed, const Boundary<Real>& edge,
                           Real polarity, Real* sums) {
  constexpr float kHalfWay = 3;  // squared sigmas at which a point counts half; the loss is Geman's
  constexpr float kReachSigmas = 3;
  const SearchLine<Real>& line = placed.line;
  const LensData& lens = batch.lens;
  const Real residual = batch.halo * polarity - edge.offset, blur = batch.shape_noise * lens.fx * placed.nearness;
  const float slack = larger(batch.reach - kReachSigmas, 0.0F) / kReachSigmas;
  const Real variance = batch.noise * batch.noise + slack * slack + blur * blur;
  const Real fit = kHalfWay / (kHalfWay + residual * residual / variance);
  sums[kTried] = sums[kTried] + edge.clarity;
  sums[kFitting] = sums[kFitting] + edge.clarity * fit;
  sums[kFreedoms] = sums[kFreedoms] + edge.clarity * fit * fit;
  if (batch.columns == 0) return;

  const Real outwards = (line.x - lens.cx) * line.across + (line.y - lens.cy) * line.down;
  const Triple<Real> by_shift{lens.fx * line.across * placed.nearness, lens.fy * line.down * placed.nearness,
                              -outwards * placed.nearness};
  Real row[kOutlineColumns];
  write_pose_columns(by_shift, cross(placed.point, by_shift), row);
  row[kResidualColumn] = residual;
  row[kLensColumn] = outwards;
  row[kLensColumn + 1] = line.across;
  row[kLensColumn + 2] = line.down;
  row[kSwellColumn] = dot(by_shift, placed.normal);
  row[kHaloColumn] = polarity;
  add_products<kOutlineColumns>(row, edge.clarity * fit * fit / variance, sums);
}

template <class Real>
RIGFIT_POINT void add_point(const OutlineBatch& batch, int index, Real* sums) {
  constexpr float kSharpReach = 8;  // beyond it, fractions of a pixel do not matter
  const Placed<Real> placed = place_point<Real>(batch, index);
  if (!any(placed.in_view > 0.0F)) return;
  Boundary<Real> edge = find_boundary(batch, placed.line);
  const Real polarity = batch.reach < kSharpReach ? centre_on_slope(batch, placed.line, edge) : 0.0F;
  edge.clarity = choose(placed.in_view > 0.0F, edge.clarity, 0.0F);
  add_edge(batch, placed, edge, polarity, sums);
}
