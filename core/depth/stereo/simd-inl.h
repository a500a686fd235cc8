// The operations of scalar.h on SIMD vectors. Include it inside HWY_NAMESPACE, after lanes_simd-inl.h.

RIGFIT_POINT void store_byte(Simd value, std::uint8_t* to) {
  const hn::Rebind<std::uint8_t, Floats> narrow;
  hn::StoreU(hn::DemoteTo(narrow, hn::ConvertInRangeTo(Integers(), value.v)), narrow, to);
}

using Bytes = hn::CappedTag<std::uint8_t, kDisparityStep>;
inline constexpr int kByteLanes = int(hn::MaxLanes(Bytes()));

// The costs of neighbouring disparities.
struct Costs {
  RIGFIT_POINT Costs(hn::Vec<Bytes> lanes) : v(lanes) {}
  RIGFIT_POINT Costs(int value) : v(hn::Set(Bytes(), std::uint8_t(value))) {}
  RIGFIT_POINT explicit Costs(const std::uint8_t* from) : v(hn::LoadU(Bytes(), from)) {}
  hn::Vec<Bytes> v;
};

RIGFIT_POINT Costs operator+(Costs a, Costs b) { return hn::Add(a.v, b.v); }
RIGFIT_POINT Costs operator-(Costs a, Costs b) { return hn::Sub(a.v, b.v); }
RIGFIT_POINT Costs smaller(Costs a, Costs b) { return hn::Min(a.v, b.v); }
RIGFIT_POINT Costs differing_bits(Costs a, Costs b) { return hn::PopulationCount(hn::Xor(a.v, b.v)); }
RIGFIT_POINT void store(Costs value, std::uint8_t* to) { hn::StoreU(value.v, Bytes(), to); }
RIGFIT_POINT Costs least_lane(Costs value) { return hn::MinOfLanes(Bytes(), value.v); }
