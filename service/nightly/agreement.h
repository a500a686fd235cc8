#pragma once

#include <map>

#include "service/jobs/job.h"

namespace rigfit::batch {

// How far the episodes of one scene put one camera from their median pose.
struct CameraAgreement {
  std::string scene_id;
  std::string camera;  // its serial, or else its name
  std::size_t episodes = 0;
  std::size_t fair_episodes = 0;  // among them; their wider promise lets them lie farther apart
  double median_mm = 0;
  double median_deg = 0;
  double max_mm = 0;
  double max_deg = 0;
  std::string farthest;  // the input with max_mm
};

// No camera moves within a scene, so this checks results where there is no truth.
class Agreement {
 public:
  // Takes the poses that are `good`, `fair` or `unchecked`.
  void add(const std::string& input, const ResultFacts& result);

  // Of each camera with two or more poses, the worst first.
  std::vector<CameraAgreement> measure() const;

 private:
  struct Estimate {
    std::array<float, 7> pose;
    std::uint32_t input;
    bool is_fair;
  };

  std::vector<std::string> inputs_;
  std::map<std::pair<std::string, std::string>, std::vector<Estimate>> cameras_;
};

}  // namespace rigfit::batch
