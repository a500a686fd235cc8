#include <catch2/catch_test_macros.hpp>

#include "core/depth/calibration.h"
#include "core/io/settings_file.h"
#include "core/simulate/session/simulated_session.h"
#include "core/terms/depth/sample_term.h"

namespace rigfit::test {
namespace {

using namespace surface;

// Every kind of term, with clouds that fill no block of threads, and an empty one.
std::vector<float> sum_assorted_terms(Matcher& matcher) {
  const SampleTerm sample(matcher);
  std::vector<MatchTerm> terms(7, sample.at(pose_from_xyz_rpy({0.001, -0.0005, 0.0015}, {0.001, 0.002, -0.001})));
  terms[0].columns = kAllColumns;
  terms[1].columns = kPoseColumns;
  terms[2].columns = kModelColumns + kLensColumns;
  terms[2].source_is_measured = false;
  terms[3].block_stride = 3;
  terms[4].source.block_count = 11;
  terms[5].source.block_count = 0;
  terms[6] = sample.at(pose_from_xyz_rpy({0, 0, -0.1}));
  return matcher.sum(terms, kAllColumns);
}

TEST_CASE("the matching kernel sums what the CPU does", "[gpu]") {
  const std::vector<float> expected = sum_assorted_terms(*make_cpu_matcher());
  REQUIRE(expected[kAgreeing] > 100);
  REQUIRE(expected[6 * sums_size(kAllColumns) + kConflicts] > 50);
  for (int use = 0; use < 2; ++use) {  // the second takes over the first's memory
    const std::vector<float> found = sum_assorted_terms(*make_cuda_matcher(0));
    REQUIRE(found.size() == expected.size());
    for (std::size_t first = 0; first < found.size(); first += sums_size(kAllColumns)) {
      const float* cpu = &expected[first];
      for (int tally = 0; tally < kTallies; ++tally)
        CHECK(std::abs(found[first + tally] - cpu[tally]) <= 5e-3 * cpu[tally]);
      for (int b = 0; b < kAllColumns; ++b) {
        for (int a = 0; a <= b; ++a) {
          const double size = std::sqrt(double(cpu[product_index(a, a)]) * cpu[product_index(b, b)]);
          CHECK(std::abs(found[first + product_index(a, b)] - cpu[product_index(a, b)]) <= 5e-3 * size);
        }
      }
    }
  }
}

TEST_CASE("a session solved with the kernels is within 0.1 mm of the CPU's result", "[gpu]") {
  const SimulatedSession simulated = simulate_session({.seed = 12, .width = 320, .every = 40});
  const Settings settings = load_settings().values;
  const Calibration cpu = find_method("surface").calibrate(simulated.session, settings, {});
  const Calibration gpu = find_method("surface").calibrate(simulated.session, settings, {.gpu = 0});
  for (int camera = 0; camera < 3; ++camera) {
    CHECK(gpu.cameras[camera].verdict == Verdict::good);
    CHECK(gap_between(*cpu.cameras[camera].pose, *gpu.cameras[camera].pose).distance < 1e-4);
    CHECK(gap_between(*gpu.cameras[camera].pose, *simulated.truth.cameras[camera].pose).distance < 0.006);
  }
}

}  // namespace
}  // namespace rigfit::test
