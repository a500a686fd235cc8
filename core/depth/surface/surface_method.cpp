#include "core/depth/surface/surface_method.h"

#include "core/base/parallel.h"
#include "core/depth/surface/overlap.h"
#include "core/depth/surface/verdict.h"

namespace rigfit::surface {
namespace {

constexpr int kResidualStride = 7;  // a median needs only a few thousand points

struct SurfaceJob : Method::Job {
  std::string uuid;
  Problem problem;
  std::vector<Sighting> sightings;
  JointFit fit;
};

bool is_good(const SurfaceJob& job, int camera) {
  return judge_camera(job.problem, camera, job.sightings[camera], job.fit).verdict == Verdict::good;
}

// Gives each wrist camera that the scene left weak a second chance on the gripper, and keeps what makes it good.
void retry_on_gripper(Workspace& workspace, SurfaceJob& job) {
  for (int camera = 0; camera < int(job.sightings.size()); ++camera) {
    if (!job.problem.on_wrist(camera) || job.problem.views_of[camera].empty() || is_good(job, camera)) continue;
    std::vector<Sighting> sightings = job.sightings;
    sightings[camera] = find_on_gripper(workspace, sightings, camera);
    if (!sightings[camera].on_robot) continue;
    JointFit fit = fit_jointly(workspace, sightings);
    if (judge_camera(job.problem, camera, sightings[camera], fit).verdict != Verdict::good) continue;
    job.sightings = std::move(sightings);
    job.fit = std::move(fit);
  }
}

class SurfaceMethod : public Method {
 public:
  std::unique_ptr<Job> prepare(const Session& session, const Settings& settings) const override {
    auto job = std::make_unique<SurfaceJob>();
    job->uuid = session.uuid;
    job->problem = prepare_problem(session, settings.surface);
    return job;
  }

  // On a GPU each session has its own stream, so that one's kernels run while the host takes another's step.
  void solve(std::span<Job* const> batch, const Device& device) const override {
    parallel_for(batch.size(), [&](std::size_t index) {
      auto& job = dynamic_cast<SurfaceJob&>(*batch[index]);
      Workspace workspace(job.problem, device.gpu ? make_cuda_matcher(*device.gpu) : make_cpu_matcher());
      job.sightings = find_cameras(workspace);
      job.fit = fit_jointly(workspace, job.sightings);
      retry_on_gripper(workspace, job);
    });
  }

  Calibration finish(const Job& solved) const override {
    const auto& job = dynamic_cast<const SurfaceJob&>(solved);
    const std::array states{starting_state(job.problem), job.fit.state};
    std::array<std::optional<OverlapDistances>, 2> overlaps;
    parallel_for(states.size(), [&](std::size_t i) { overlaps[i].emplace(job.problem, states[i], kResidualStride); });

    Calibration calibration{.uuid = job.uuid, .method = "surface"};
    if (job.problem.motion.timed) calibration.time_offset = job.fit.state.time_offset;
    for (int camera = 0; camera < int(job.sightings.size()); ++camera) {
      CameraResult& result =
          calibration.cameras.emplace_back(judge_camera(job.problem, camera, job.sightings[camera], job.fit));
      result.before = overlaps[0]->of_camera(camera);
      result.after = overlaps[1]->of_camera(camera);
    }
    return calibration;
  }
};

}  // namespace

const Method& method() {
  static const SurfaceMethod instance;
  return instance;
}

}  // namespace rigfit::surface
