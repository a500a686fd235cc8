#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rigfit/arrays.h"

// A session in memory. Its names, units and checks are those of session.json: see docs/formats.md.
namespace rigfit {

struct RecordedCamera {
  std::string name;
  std::string mount = "base";     // or "ee", for a wrist camera
  std::optional<CameraMatrix> K;  // may be left out where there are pictures and no depth
  std::optional<int> width;       // of the picture that K was given for, if that has another size
  std::optional<int> height;
  std::vector<double> distortion;    // OpenCV's, for single pictures
  std::optional<double> baseline_m;  // for pairs
  std::optional<Transform> guess;    // T_<mount>_camera
  double depth_unit_m = 0.001;       // of 16-bit depth
  bool check_depth = true;

  // Each is empty, or has an image for each row.
  std::vector<Image> depth;
  std::vector<Image> pictures;
  std::vector<Image> right_pictures;
};

struct Recording {
  std::string uuid = "session";
  std::filesystem::path robot;  // a URDF, or "droid" for the built-in one
  std::string ee_link;

  // Each list is empty, or has a value for each row.
  std::map<std::string, std::vector<double>> joints;  // in radians and metres; NaN where not recorded
  std::vector<Transform> T_base_ee;
  std::vector<double> time_s;  // makes the rows one motion, in which the cameras' delays are estimated

  std::vector<RecordedCamera> cameras;
};

}  // namespace rigfit
