#include "service/bench/kernel_rates.h"

#include <algorithm>

#include "core/chamfer/problem.h"
#include "core/depth/surface/sample_term.h"
#include "cuda/chamfer.h"
#include "service/bench/stopwatch.h"

namespace rigfit::bench {
namespace {

constexpr double kFlopsPerPair = 8;  // three differences, three squares and two sums

std::vector<cuda::KernelTime> time_chamfer(const Case& of, const Inputs& inputs, bool corrected, double seconds) {
  Settings settings = of.settings.values;
  settings.chamfer.correct_wrist_depth = corrected;
  std::vector<chamfer::Problem> problems(of.batch);
  std::vector<chamfer::Task> tasks;
  std::vector<chamfer::CameraState> cameras;
  for (int i = 0; i < of.batch; ++i) {
    problems[i] = chamfer::prepare_problem(inputs.in_memory(i).session, settings);
    tasks.push_back({&problems[i], &settings});
    for (const Camera& camera : problems[i].cameras) cameras.push_back(chamfer::state_of(*camera.start));
  }
  return cuda::time_chamfer_kernels(chamfer::make_batch(tasks), cameras.data(), *of.device.gpu, seconds);
}

std::vector<KernelRate> chamfer_rates(const Case& of, const Inputs& inputs, const cuda::PeakRates& peak,
                                      double seconds) {
  std::vector<KernelRate> rates;
  for (const bool corrected : {false, true}) {
    for (const cuda::KernelTime& time : time_chamfer(of, inputs, corrected, seconds)) {
      if (time.pairs > 0) {
        rates.push_back({time.name, time.seconds, time.pairs / time.seconds, "pairs", peak.flops / kFlopsPerPair});
      } else {
        rates.push_back({time.name, time.seconds, time.bytes / time.seconds, "bytes", peak.bytes});
      }
    }
  }
  return rates;
}

// Timed with its copies there and back, as the solver calls it. The limit counts only the products of a match's row.
KernelRate surface_rate(const Case& of, const cuda::PeakRates& peak, double seconds) {
  using namespace surface;
  constexpr int kTermsPerSession = 64;
  const std::unique_ptr<Matcher> matcher = make_cuda_matcher(*of.device.gpu);
  const SampleTerm sample(*matcher);
  const std::vector<MatchTerm> terms(std::size_t(kTermsPerSession) * of.batch, sample.at(Pose::Identity()));
  matcher->sum(terms, kAllColumns);
  double spent = 0;
  int launches = 0;
  for (Stopwatch watch; launches == 0 || spent < seconds; ++launches) {
    matcher->sum(terms, kAllColumns);
    spent += watch.lap();
  }
  const double points = double(terms.size()) * terms.front().source.block_count * kBlockPoints;
  return {"sum_matches", spent / launches, points * launches / spent, "points",
          peak.flops / (2 * (sums_size(kAllColumns) - kTallies))};
}

}  // namespace

std::vector<KernelRate> measure_kernels(const Case& of, const Inputs& inputs, double seconds) {
  const std::vector<cuda::Gpu> gpus = cuda::list_gpus().gpus;
  const cuda::PeakRates peak = cuda::peak_rates(*std::ranges::find(gpus, *of.device.gpu, &cuda::Gpu::index));
  if (of.method == "surface") return {surface_rate(of, peak, seconds)};
  return chamfer_rates(of, inputs, peak, seconds);
}

}  // namespace rigfit::bench
