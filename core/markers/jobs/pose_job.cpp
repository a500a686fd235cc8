#include <fmt/format.h>

#include <chrono>
#include <future>

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/json_output.h"
#include "core/io/markers/robot_file.h"
#include "core/io/markers/scene_sources.h"
#include "core/io/markers/scene_views.h"
#include "core/io/markers/stage_files.h"
#include "core/io/result_folder.h"
#include "core/io/source_record.h"
#include "core/io/staged_files.h"
#include "core/io/unsolved.h"
#include "core/markers/cameras.h"
#include "core/markers/jobs/jobs.h"
#include "core/markers/joints.h"
#include "core/markers/triangulation.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOutdatedStateFile = "robot_state.outdated.json";

// Returns what to tell the user.
std::string retire_state(const fs::path& folder, const char* why) {
  remove_outdated_reports(folder / kRobotStateFile);
  fs::rename(folder / kRobotStateFile, folder / kOutdatedStateFile);
  return fmt::format("{} {}, so it is now called {}", (folder / kRobotStateFile).string(), why, kOutdatedStateFile);
}

// A run's files, which appear together or not at all. They are written beside the work: waiting for the disk after each
// would take as long as solving does.
class Writes {
 public:
  template <class Write, class... Arguments>
  void start(Write write, const fs::path& file, Arguments&&... copied_arguments) {
    pending_.push_back(
        std::async(std::launch::async, write, staged_.add(file), std::forward<Arguments>(copied_arguments)...));
  }

  // `unsolved` are the folders that get no robot_state.json from this run. One that is there may not stay beside stage
  // files that it was not solved from.
  void commit(const fs::path& first, const std::vector<fs::path>& unsolved, std::vector<std::string>& warnings) {
    for (std::future<void>& write : pending_) write.get();
    if (std::ranges::count(unsolved, first) == 0) remove_outdated_reports(first / kRobotStateFile);
    for (const fs::path& folder : unsolved) {
      if (!fs::exists(folder / kRobotStateFile) || !staged_.would_change(folder)) continue;
      warnings.push_back(retire_state(folder, "was solved from other stage files"));
    }
    staged_.commit();
  }

 private:
  StagedFiles staged_;
  std::vector<std::future<void>> pending_;  // after it, so that they end before it cleans up
};

// Takes one scene up to stage 3b: each stage is either run and written, or read from the file of an earlier run.
class SceneRun {
 public:
  SceneRun(const PoseJob& job, const Robot& robot, const fs::path& scene, Writes& writes, InputLog& log,
           PoseOutcome& outcome)
      : job_(job),
        robot_(robot),
        writes_(writes),
        cameras_(list_cameras(scene, job.cameras)),
        sources_(scene, cameras_, log),
        scene_{folder_name(scene)} {
    if (fs::weakly_canonical(job.out / scene_.name) == fs::canonical(scene)) {
      throw InputError(scene, "would be its own result folder, and inputs are never written to", "Give another --out");
    }
    outcome.files_read.push_back(scene);
    for (const CameraFiles& camera : cameras_) {
      for (const fs::path& file :
           {camera.detections.empty() ? camera.photo : camera.detections, camera.lens, camera.pose}) {
        if (!file.empty() && std::ranges::count(outcome.files_read, file) == 0) outcome.files_read.push_back(file);
      }
    }
    std::ranges::copy(sources_.check_given_stages(), std::back_inserter(outcome.warnings));
    folder_ = claim_result_folder(job.out, scene_.name, scene);
  }

  const fs::path& folder() const { return folder_; }
  const Scene& scene() const { return scene_; }
  const MadeFrom& made_from() const { return sources_.of_all(); }

  // Returns the seconds that reading and detection took.
  double detect() {
    std::vector<CameraFiles> sources = cameras_;
    for (CameraFiles& camera : sources) {
      if (!runs(Stage::detect) && camera.detections.empty())
        camera.detections = earlier(camera.stem + kDetectionSuffix, "1", {camera});
    }
    const auto start = std::chrono::steady_clock::now();
    scene_.views = detect_views(robot_, sources);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    check_dictionary(robot_, job_.robot, sources, scene_.views);
    add_given_poses(cameras_, scene_.views);
    for (std::size_t i = 0; runs(Stage::detect) && i < cameras_.size(); ++i) {
      writes_.start(write_detections, folder_ / (cameras_[i].stem + kDetectionSuffix), scene_.views[i].found,
                    *robot_.dictionary, sources_.of_detections(cameras_[i]));
    }
    return seconds.count();
  }

  void locate() {
    if (runs(Stage::locate)) locate_cameras(robot_, scene_.views);
    for (std::size_t i = 0; i < cameras_.size(); ++i) {
      const std::string name = cameras_[i].stem + kCameraPoseSuffix;
      if (runs(Stage::locate)) {
        writes_.start(write_camera_pose, folder_ / name, scene_.views[i], sources_.of_all());
      } else if (cameras_[i].pose.empty() || fs::exists(folder_ / name)) {
        scene_.views[i].camera = read_camera_pose(earlier(name, "2", cameras_));
      }
    }
  }

  void triangulate() {
    if (runs(Stage::centres)) {
      scene_.centres = triangulate_centres(robot_, scene_.views);
      writes_.start(write_observed_markers, folder_ / kCentresFile, std::cref(robot_), scene_.centres, false,
                    sources_.of_all());
    }
    if (runs(Stage::marker_poses)) {
      scene_.marker_poses = triangulate_marker_poses(robot_, scene_.views);
      writes_.start(write_observed_markers, folder_ / kMarkerPosesFile, std::cref(robot_), scene_.marker_poses, true,
                    sources_.of_all());
    }
    const PoseSettings& settings = robot_.settings;
    if (job_.stage != Stage::joints || (settings.method == Method::reprojection && settings.method_by_link.empty()))
      return;
    if (settings.centres_only) scene_.centres = earlier_markers(kCentresFile, "3", false);
    if (!settings.centres_only) scene_.marker_poses = earlier_markers(kMarkerPosesFile, "3b", true);
  }

 private:
  bool runs(Stage stage) const { return !job_.stage || job_.stage == stage; }

  fs::path earlier(const std::string& name, const char* stage, const std::vector<CameraFiles>& cameras) const {
    if (!fs::exists(folder_ / name))
      throw InputError(folder_ / name, "is missing", fmt::format("Run --stage {} first, with the same --out", stage));
    if (const std::optional<fs::path> source = sources_.changed_since(folder_ / name, cameras)) {
      throw InputError(folder_ / name, fmt::format("was made before {} changed", source->string()),
                       "Run pose with no --stage, or its stages again from the first");
    }
    return folder_ / name;
  }

  std::vector<ObservedMarker> earlier_markers(const std::string& name, const char* stage, bool with_poses) const {
    std::vector<ObservedMarker> markers = read_observed_markers(earlier(name, stage, cameras_), with_poses);
    for (const ObservedMarker& marker : markers) {
      for (const std::string& camera : marker.cameras) {
        if (std::ranges::count(cameras_, camera, &CameraFiles::name) > 0) continue;
        throw InputError(folder_ / name, fmt::format("was made with camera {}, which this run does not use", camera),
                         fmt::format("Run --stage {} again, with the same --cameras", stage));
      }
    }
    return markers;
  }

  const PoseJob& job_;
  const Robot& robot_;
  Writes& writes_;
  std::vector<CameraFiles> cameras_;
  SceneSources sources_;
  Scene scene_;
  fs::path folder_;
};

std::vector<int> turned_variables(const PoseJob& job, const Robot& robot) {
  if (job.turned.empty() != (job.scenes.size() == 1)) {
    throw InputError("several scenes and --turned go together",
                     "Give one scene, or several of one pose and the joints that were turned between them");
  }
  std::set<int> turned;
  for (const std::string& name : job.turned) {
    const std::optional<int> variable = robot.tree.find_variable(name);
    if (!variable)
      throw InputError(job.robot, fmt::format("has no variable \"{}\"", name), "Check the names after --turned");
    turned.insert(*variable);
  }
  return {turned.begin(), turned.end()};
}

void summarise(const Robot& robot, const RobotState& state, PoseOutcome& outcome) {
  outcome.trusted = state.trusted();
  for (const Warning& warning : state.warnings) outcome.warnings.push_back(warning.message);
  for (std::size_t i = 0; i < state.joints.size(); ++i) {
    const JointState& joint = state.joints[i];
    const Unit& unit = robot.unit_of(robot.tree.variables[i]);
    outcome.joints.push_back(
        {robot.tree.variables[i].name, joint.value ? std::optional(*joint.value / unit.size) : std::nullopt,
         joint.sigma / unit.size, unit.name, std::string(kConfidenceNames[int(joint.confidence)]), joint.reason});
  }
}

void free_folder(const PoseJob& job, PoseOutcome& outcome) {
  const fs::path& scene = job.scenes.at(0);
  if (!job.is_direct || !is_input_folder(scene)) return;
  if (const std::optional<fs::path> aside = free_result_folder(job.out, folder_name(scene), scene)) {
    outcome.warnings.push_back(fmt::format("the results of {}, which has the same name, are now in {}",
                                           input_of_result(*aside), aside->string()));
  }
}

// After a run that failed, an earlier result keeps its name only if it is for this very scene as it is now. Returns
// what to tell the user, if it does not.
std::optional<std::string> retire_unless_current(const PoseJob& job) {
  const fs::path folder = plain_result_folder(job.out, folder_name(job.scenes.at(0)));
  std::error_code error;
  if (!job.is_direct || !fs::exists(folder / kRobotStateFile, error)) return std::nullopt;
  const fs::path input = input_of_result(folder);
  if (input.empty()) return std::nullopt;  // not ours
  std::optional<SourceRecord> record = SourceRecord::read(folder);
  DigestCache digests;
  const bool is_current = record && fs::equivalent(input, job.scenes[0], error) &&
                          !record->compare_with(input, SourceRecord::Extent::everything, digests).any();
  return is_current ? std::nullopt : std::optional(retire_state(folder, "is from earlier files"));
}

PoseOutcome solve_scenes(const PoseJob& job) {
  InputLog log;
  log.add(job.robot);
  const JsonInput robot_file = JsonInput::read(job.robot);
  Robot robot = read_robot(robot_file);
  choose_method(job.method, robot);
  const std::vector<int> turned = turned_variables(job, robot);
  PoseOutcome outcome{.files_read = {job.robot}};
  free_folder(job, outcome);
  Writes writes;
  std::vector<Scene> scenes;
  std::vector<fs::path> unsolved;
  Sources sources{job.robot, job.scenes, job.turned};
  std::size_t cameras = 0;
  for (const fs::path& folder : job.scenes) {
    SceneRun run(job, robot, folder, writes, log, outcome);
    if (scenes.empty()) outcome.folder = run.folder();
    if (scenes.empty()) sources.made_from = run.made_from();
    unsolved.push_back(run.folder());
    outcome.detection_seconds += run.detect();
    if (job.stage != Stage::detect) run.locate();
    run.triangulate();
    scenes.push_back(run.scene());
    cameras += scenes.back().views.size();
    if (cameras > kMaxCameras) {
      throw InputError(folder, fmt::format("takes the photos beyond the limit of {}", kMaxCameras),
                       "Give fewer scenes or cameras");
    }
  }
  if (job.stage.value_or(Stage::joints) == Stage::joints) {
    const RobotState state = solve_joints(robot, scenes, turned);
    writes.start(write_robot_state, outcome.folder / kRobotStateFile, std::cref(robot), state, sources);
    writes.start(write_json, outcome.folder / kRobotCopyFile, std::cref(robot_file.raw()));
    DigestCache digests;
    writes.start(write_file_atomically, outcome.folder / kSourceRecordFile,
                 SourceRecord(job.scenes[0], log, {}, digests).text());
    summarise(robot, state, outcome);
    std::erase(unsolved, outcome.folder);
  }
  writes.commit(outcome.folder, unsolved, outcome.warnings);
  if (!outcome.joints.empty()) clear_unsolved(job.out, fs::weakly_canonical(job.scenes[0]));
  return outcome;
}

}  // namespace

PoseOutcome run_pose(const PoseJob& job) {
  try {
    return solve_scenes(job);
  } catch (const InputError& error) {
    const std::optional<std::string> remark = retire_unless_current(job);
    if (!remark) throw;
    const std::string_view sentences = error.what();
    throw InputError(std::string(sentences.substr(0, sentences.size() - 1)), *remark);
  } catch (...) {
    retire_unless_current(job);
    throw;
  }
}

}  // namespace rigfit::markers
