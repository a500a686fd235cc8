#pragma once

#include <span>
#include <vector>

#include "core/search/depth/comparer.h"

namespace rigfit::surface {

struct Candidate {
  Pose mount_from_camera;
  Agreement agreement;

  // Seeing through a surface refutes a pose. A hidden surface says much less, but a robot sunk in the table is hidden
  // too.
  double score() const {
    return agreement.agreeing - 1.5 * agreement.conflicts - 0.3 * (agreement.seen - agreement.agreeing);
  }
};

// How some comparisons agree at a pose, and how they pull on it.
struct Pull {
  Agreement agreement;
  Matrix6 hessian = Matrix6::Zero();
  Vector6 gradient = Vector6::Zero();

  Pull& operator+=(const Pull& other);
  Vector6 step() const;  // Gauss-Newton's, lightly damped
};

// Judges poses of one camera by some comparisons.
class Contest {
 public:
  // `state` gives the depth corrections.
  Contest(Workspace& workspace, const RigState& state, std::span<const Comparison> comparisons)
      : workspace_(workspace), state_(state), comparisons_(comparisons) {}

  // Refines many guesses side by side, dropping the worse ones as it goes, and returns those that end in different
  // places, best first. `reach` is how far a guess may misplace a surface.
  std::vector<Candidate> run(const std::vector<Pose>& guesses, double reach) const;

  // How each pose fares where it stands.
  std::vector<Candidate> score(const std::vector<Pose>& poses) const;

  // One for each comparison.
  std::vector<Pull> pulls(const Pose& pose, double reach) const;

 private:
  std::vector<float> match(const std::vector<Candidate>& candidates, double reach, int block_stride) const;
  void step(std::vector<Candidate>& candidates, double reach, int block_stride) const;

  Workspace& workspace_;
  const RigState& state_;
  std::span<const Comparison> comparisons_;
};

// What a pose must show to be believed.
struct Standard {
  double agreeing_per_view;
  double agreeing_share;  // of the points that the camera should see
  double conflict_share;

  bool is_met(const Agreement& found, std::size_t views) const {
    return found.agreeing >= agreeing_per_view * double(views) && found.agreeing >= agreeing_share * found.seen &&
           found.conflict_share() <= conflict_share;
  }
};
constexpr Standard kPlausible{8, 0.2, 0.25};
constexpr Standard kConvincing{15, 0.3, 0.1};

}  // namespace rigfit::surface
