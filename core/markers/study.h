#pragma once

#include <map>

#include "core/markers/scene.h"

namespace rigfit::markers {

constexpr int kFewestStudiedCameras = 3;

// The joints of all runs with one number of cameras.
struct StudyTally {
  int runs = 0;
  int joints = 0;
  int trusted = 0;
  int broken_promises = 0;      // trusted, and off by more than a degree or a millimetre
  std::vector<double> degrees;  // the errors of every joint that got a value
  std::vector<double> millimetres;
};

// Solves the detections with subsets of three up to all cameras: every subset of up to eight cameras, or else a sample.
void study_subsets(const Robot& robot, const std::vector<View>& views, const std::vector<double>& truth,
                   std::map<int, StudyTally>& by_count);

}  // namespace rigfit::markers
