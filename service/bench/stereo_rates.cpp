#include "service/bench/stereo_rates.h"

#include <nlohmann/json.hpp>

#include "core/base/parallel.h"
#include "core/io/streams/stereo_video.h"
#include "core/simulate/session/simulated_session.h"
#include "service/bench/stopwatch.h"

namespace rigfit::bench {
namespace {

double pairs_per_second(const GreyImage& pair, const stereo::Rig& rig, const Device& device, int seconds) {
  const auto match_on_each_thread = [&](int times) {
    parallel_for(times * thread_count(), [&](std::size_t) { stereo::compute_depth(pair, rig, device.gpu); });
  };
  return thread_count() / seconds_each(match_on_each_thread, seconds);
}

}  // namespace

Json time_stereo(const Plan& plan) {
  const SimulatedSession simulated = simulate_session({.width = plan.width});
  Json rows = Json::array();
  for (const int index : {0, 2}) {
    const Camera& camera = simulated.session.cameras[index];
    const GreyImage pair = simulated.stereo_pair(index, 0);
    const stereo::Rig rig = droid_stereo_rig(simulated.session.depth[index].read(0).lens, plan.width, camera.mount);
    const DepthImage on_cpu = stereo::compute_depth(pair, rig, {});
    for (const Device& device : plan.devices) {
      const double differing = stereo::share_differing(stereo::compute_depth(pair, rig, device.gpu), on_cpu);
      rows.push_back({{"camera", camera.name},
                      {"device", device.name},
                      {"pairs_per_s", pairs_per_second(pair, rig, device, plan.seconds)},
                      {"percent_unlike_cpu", 100 * differing}});
    }
  }
  return rows;
}

}  // namespace rigfit::bench
