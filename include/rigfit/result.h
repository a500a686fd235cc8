#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rigfit/arrays.h"

namespace rigfit {

// The lens that a pose goes with.
struct FittedLens {
  CameraMatrix K{};
  int width = 0;
  int height = 0;
  std::string source;  // given, refined or estimated
};

struct FittedCamera {
  std::string name;
  std::string serial;
  std::string mount;    // base or ee
  std::string verdict;  // good, fair, weak or failed; the Chamfer method gives unchecked
  std::string reason;
  std::optional<Transform> pose;  // T_<mount>_camera; none where failed
  std::optional<double> sigma_mm;
  std::optional<double> sigma_deg;
  std::optional<double> time_offset_ms;
  std::optional<FittedLens> lens;
};

struct PointOptions {
  std::string include = "good";  // the worst verdict to take: good, fair, or weak, which takes unchecked too
  int stride = 1;                // in pixels of the depth
  double max_depth_m = 3;
};

// What calibrating a session gives. Copies share its input, and any number of threads may use one.
class Result {
 public:
  struct Source;
  explicit Result(std::shared_ptr<Source> source);

  // These read the input, and a loaded result throws InputError if that has gone or changed. They leave out a camera
  // whose verdict is not included, or that was bumped and has its pose from the other side of that.
  int rows() const;
  std::vector<int> depth_rows(const std::string& include = "good") const;  // those in which a camera has depth

  // By camera: T_base_camera at the instant that it exposed the row.
  std::map<std::string, Transform> poses(int row, const std::string& include = "good") const;

  // By camera, for those with depth or a stereo pair in the row: corrected points in the base frame, as x, y, z.
  std::map<std::string, std::vector<std::array<float, 3>>> points(int row, const PointOptions& options = {}) const;

  std::string uuid;
  std::string method;
  std::vector<FittedCamera> cameras;
  bool trusted = false;  // no camera is fair, weak or failed
  std::vector<std::string> warnings;
  std::string json;            // the whole of calib_ba.json
  std::filesystem::path file;  // empty unless that was written

 private:
  std::shared_ptr<Source> source_;
};

// From a result's folder, or its calib_ba.json. Throws InputError, also if its input has changed since.
Result load_result(const std::filesystem::path& path);

}  // namespace rigfit
