#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/module.h"

// The marker jobs from files to files, as the command line and queue workers call them. All throw InputError for input
// that the user must mend, and use the threads that with_threads() allows.
namespace rigfit::markers {

enum class Stage { detect, locate, centres, marker_poses, joints };

struct PoseJob {
  std::vector<std::filesystem::path> scenes;
  std::filesystem::path robot;
  std::filesystem::path out;
  std::vector<std::string> cameras;  // all if empty
  std::vector<std::string> turned;
  std::string method;          // robot.json's if empty
  std::optional<Stage> stage;  // all if none
};

struct JointSummary {
  std::string name;
  std::optional<double> value;
  double sigma = 0;
  std::string unit;
  std::string confidence;
  std::string reason;
};

struct PoseOutcome {
  std::filesystem::path folder;  // of the first scene's results
  bool trusted = true;           // no joint is `low` or `none`
  std::vector<JointSummary> joints;
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files_read;  // inputs only, with the folders that were listed
  double detection_seconds = 0;                   // reading the photos and finding the markers
};

struct Jobs {
  PoseOutcome (*pose)(const PoseJob&);
};

inline const Jobs& jobs() { return load_module<Jobs>("markers"); }

}  // namespace rigfit::markers
