#pragma once

#include "core/search/depth/search_board.h"
#include "core/search/depth/voting.h"

namespace rigfit::surface {

// The search for one fixed camera. Votes propose poses, and a contest ranks them.
class FixedSearch {
 public:
  FixedSearch(SearchBoard& board, int camera) : board_(board), problem_(board.problem()), camera_(camera) {}

  // Near its start and by the robot alone, so that several cameras can do this side by side.
  void find_on_robot();

  // Anywhere that it may be, and with the help of the cameras that have been found.
  void find_anywhere();

 private:
  // The rotations at which votes are taken for the camera's position, and how many winners each gives.
  struct Poll {
    std::vector<Matrix3> rotations;
    Vector3 centre;
    double range = 0;
    int peaks = 0;
  };

  Poll poll_near(const Pose& start, bool at_its_rotation) const;
  std::vector<Poll> polls_elsewhere() const;
  void take(const Poll& poll, const std::optional<PositionVote>& vote);
  void compare_with_scene();
  bool convinces();
  Contest contest_on_robot() const;
  bool is_on_robot() const;
  bool fits_robot_in(const Poll& poll);

  SearchBoard& board_;
  const Problem& problem_;
  int camera_;
  std::vector<Comparison> comparisons_;  // with the robot, and then with other views
  std::size_t with_robot_ = 0;
  std::optional<PositionVote> robot_vote_;
  std::optional<PositionVote> scene_vote_;
  std::vector<Pose> guesses_;      // that have yet to compete
  std::vector<Candidate> ranked_;  // best first
};

}  // namespace rigfit::surface
