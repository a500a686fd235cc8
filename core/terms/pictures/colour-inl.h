// The pixels of prepare/pixel_jobs.h, taken apart. See base/lanes.h.

template <class Real>
struct Colour {
  Real luma, blue, red;  // the last two are 0 for grey
};

template <class Real>
RIGFIT_POINT Colour<Real> colour_of(Real pixel) {
  const Real luma = whole_part(pixel * (1 / kLumaStep)), rest = pixel - kLumaStep * luma;
  const Real blue = whole_part(rest * (1 / kBlueStep));
  return {luma, blue - 128.0F, rest - kBlueStep * blue - 128.0F};
}

// Equal steps of it are about equally noticeable. It runs up to kLumaBins.
template <class Real>
RIGFIT_POINT Real lightness_of(const Colour<Real>& colour) {
  return root(larger(colour.luma, 0.0F) + 4.0F);
}

template <class Real>
RIGFIT_POINT Real bin_of(const Colour<Real>& colour) {
  const auto step = [](Real chroma) {
    return whole_part(smaller(larger(chroma * (1 / 8.0F) + 0.5F * kChromaBins, 0.0F), kChromaBins - 0.5F));
  };
  return whole_part(smaller(lightness_of(colour), kLumaBins - 0.5F)) +
         float(kLumaBins) * (step(colour.blue) + float(kChromaBins) * step(colour.red));
}

// Squared, in steps of lightness.
template <class Real>
RIGFIT_POINT Real colour_gap(const Colour<Real>& a, const Colour<Real>& b, float gain = 1) {
  constexpr float kChromaStep = 12;
  const Real light = lightness_of(a) - gain * lightness_of(b), blue = a.blue - b.blue, red = a.red - b.red;
  return light * light + (blue * blue + red * red) * (1 / (kChromaStep * kChromaStep));
}

// From 1 where a colour is its background's to 0 where it is not.
template <class Real>
RIGFIT_POINT Real likeness(const Colour<Real>& colour, Real background, float gain) {
  constexpr float kNoise = 0.55F;
  const Real near = kNoise * kNoise / (kNoise * kNoise + colour_gap(colour, colour_of(background), gain));
  return near * near;
}
