#pragma once

#include <span>
#include <vector>

#include "core/search/depth/comparer.h"

namespace rigfit::surface {

constexpr double kFinalReach = 0.012;  // metres by which a ranked pose may still misplace a surface

struct Candidate {
  Pose mount_from_camera;
  Agreement agreement;

  // Seeing through a surface refutes a pose. A hidden surface says much less, but a robot sunk in the table is hidden
  // too.
  double score() const {
    return agreement.agreeing - 1.5 * agreement.conflicts - 0.3 * (agreement.seen - agreement.agreeing);
  }
};

std::vector<Pose> poses_of(const std::vector<Candidate>& candidates);

// How some comparisons agree at a pose, and their normal equations for a step of it.
struct PoseEquations {
  Agreement agreement;
  Matrix6 hessian = Matrix6::Zero();
  Vector6 gradient = Vector6::Zero();

  PoseEquations& operator+=(const PoseEquations& other);
  Vector6 step() const;  // Gauss-Newton's, lightly damped
};

// Ranks poses of one camera by some comparisons.
class Ranker {
 public:
  // `state` gives the depth corrections.
  Ranker(const Workspace& workspace, const RigState& state, std::span<const Comparison> comparisons)
      : workspace_(workspace), state_(state), comparisons_(comparisons) {}

  // Refines many guesses side by side, dropping the worse ones as it goes, and returns those that end in different
  // places, best first. `reach` is how far a guess may misplace a surface.
  std::vector<Candidate> run(const std::vector<Pose>& guesses, double reach) const;

  // How each pose fares where it stands.
  std::vector<Candidate> score(const std::vector<Pose>& poses, double reach = 0) const;

  // One for each comparison.
  std::vector<PoseEquations> equations(const Pose& pose, double reach) const;

 private:
  std::vector<float> match(const std::vector<Candidate>& candidates, double reach, int block_stride) const;
  void step(std::vector<Candidate>& candidates, double reach, int block_stride) const;

  const Workspace& workspace_;
  const RigState& state_;
  std::span<const Comparison> comparisons_;
};

// What a pose must show to be believed.
struct Threshold {
  double agreeing_per_view;
  double agreeing_share;  // of the points that the camera should see
  double conflict_share;

  bool is_met(const Agreement& found, std::size_t views) const {
    return found.agreeing >= agreeing_per_view * double(views) && found.agreeing >= agreeing_share * found.seen &&
           found.conflict_share() <= conflict_share;
  }
};

}  // namespace rigfit::surface
