#include "core/io/depth/rig_session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/module.h"
#include "core/base/text.h"
#include "core/io/depth/limits.h"
#include "core/io/depth/stored_depth.h"
#include "core/io/files.h"
#include "core/io/urdf/urdf.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFrames = 100'000;
constexpr double kLimitAllowance = 1;  // radians or metres past a joint's limit before the unit must be wrong

// Paths written on Windows have backslashes.
fs::path path_in(const JsonInput& name) {
  std::string text = name.text();
  std::ranges::replace(text, '\\', '/');
  return name.file().parent_path() / text;
}

Pose read_pose(const JsonInput& input) {
  Pose pose = input.pose();
  if (pose.translation().norm() > kMaxReach) {
    input.fail(fmt::format("lies {:.0f} m away", pose.translation().norm()), "Give the translation in metres");
  }
  return pose;
}

Camera read_camera(const JsonInput& input) {
  const std::string mount = lower_case(input["mount"].text());
  if (mount != "base" && mount != "ee") {
    input["mount"].fail(fmt::format("is \"{}\"", mount),
                        R"(Write "base" for a fixed camera or "ee" for a wrist camera)");
  }
  if (const auto scale = input.find("depth_scale"))
    scale->fail("is not used", R"(Give "depth_unit_m", in metres for each step)");
  for (const char* key : {"dist", "D", "dist_coeffs", "distortion"}) {
    const auto lens = input.find(key);
    if (lens && lens->is_list() && std::ranges::any_of(lens->elements(), [](const JsonInput& term) {
          return !term.is_number() || term.number() != 0;
        })) {
      lens->fail("is not used", "Undistort the depth, give its new K, and remove this key");
    }
  }
  Camera camera{.name = input.key(), .mount = mount == "base" ? Mount::base : Mount::ee};
  if (const auto guess = input.find("guess")) {
    camera.stored_as_zeros = guess->matrix(4, 4).topRows<3>().isZero(0);
    if (!camera.stored_as_zeros) camera.start = read_pose(*guess);
  }
  return camera;
}

std::optional<int> read_ee_link(const JsonInput& root, const KinematicTree& tree) {
  std::vector<std::string> names;
  std::vector<int> tips;
  for (int link = 0; link < int(tree.links.size()); ++link) {
    names.push_back(tree.links[link].name);
    if (std::ranges::count(tree.links, link, &Link::parent) == 0) tips.push_back(link);
  }
  const auto name = root.find("ee_link");
  if (!name) return tips.size() == 1 ? std::optional(tips[0]) : std::nullopt;
  if (const auto link = tree.find_link(name->text())) return link;
  name->fail("is not a link of the URDF", fmt::format("The nearest name is \"{}\"", nearest_word(name->text(), names)));
}

// A log may hold joints that the URDF lacks, or lack some of its joints. Both at once is taken for a misspelling.
std::vector<double> read_joints(const JsonInput& input, const KinematicTree& tree) {
  std::vector<double> values(tree.variables.size(), std::nan(""));
  std::optional<JsonInput> stranger;
  for (const JsonInput& joint : input.members()) {
    const auto index = tree.find_variable(joint.key());
    if (!index) {
      stranger = joint;
      continue;
    }
    const Variable& variable = tree.variables[*index];
    const double value = values[*index] = joint.number();
    if (value < variable.lower - kLimitAllowance || value > variable.upper + kLimitAllowance) {
      joint.fail(fmt::format("is {}, far outside the joint's limits", value), "Give joints in radians and metres");
    }
  }
  std::vector<std::string> missing;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) missing.push_back(tree.variables[i].name);
  }
  if (!values.empty() && input.members().empty()) input.fail("is empty", "Give the joints' values, or remove it");
  if (stranger && !missing.empty()) {
    stranger->fail("is not a joint of the URDF",
                   fmt::format("The joints with no value are {}", fmt::join(missing, ", ")));
  }
  return values;
}

Motion read_motion(const JsonInput& root, const std::vector<JsonInput>& frames) {
  Motion motion;
  if (const auto urdf = root.find("robot")) {
    motion.robot = std::make_shared<const RobotModel>(load_module<UrdfModule>("urdf").read(path_in(*urdf), {}));
    motion.ee_link = read_ee_link(root, motion.robot->tree);
  }
  for (const JsonInput& input : frames) {
    input.expect_keys({"joints", "T_base_ee", "depth"});
    Motion::Frame& frame = motion.frames.emplace_back(double(motion.frames.size()));
    if (const auto pose = input.find("T_base_ee")) frame.base_from_ee = read_pose(*pose);
    const auto joints = input.find("joints");
    if (joints && motion.robot) frame.joints = read_joints(*joints, motion.robot->tree);
    if (!joints && !frame.base_from_ee) input.fail(R"(has neither "joints" nor "T_base_ee")", "Add one of them");
  }
  return motion;
}

std::vector<std::map<int, fs::path>> read_depth_files(const std::vector<JsonInput>& frames, const Session& session) {
  std::vector<std::map<int, fs::path>> files(session.cameras.size());
  for (int frame = 0; frame < int(frames.size()); ++frame) {
    const auto depth = frames[frame].find("depth");
    for (const JsonInput& name : depth ? depth->members() : std::vector<JsonInput>()) {
      const auto camera = std::ranges::find(session.cameras, name.key(), &Camera::name);
      if (camera == session.cameras.end()) name.fail("is not one of the cameras", R"(Spell it as under "cameras")");
      if (name.is_null()) continue;
      if (camera->mount == Mount::ee && !session.motion.posture(frame).base_from_ee) {
        frames[frame].fail("does not say where the wrist camera's link is",
                           R"(Give "T_base_ee", or else a "robot", its "ee_link" and every joint up to that link)");
      }
      files[camera - session.cameras.begin()][frame] = path_in(name);
    }
  }
  return files;
}

std::optional<DepthCheck> depth_check(const JsonInput& camera, Mount mount) {
  if (const auto wanted = camera.find("check_depth"); wanted && !wanted->flag()) return std::nullopt;
  return DepthCheck{
      any_rig_bounds(mount),
      fmt::format(R"(Give camera "{}" its "depth_unit_m" in {}, or "check_depth": false if it does see so )"
                  "near or far",
                  camera.key(), camera.file().filename().string())};
}

}  // namespace

Session read_rig_session(const fs::path& file) {
  const JsonInput root = JsonInput::read(file);
  root.expect_keys({"uuid", "robot", "ee_link", "cameras", "frames"});
  const std::vector<JsonInput> cameras = root["cameras"].members();
  const std::vector<JsonInput> frames = root["frames"].elements();
  if (cameras.empty() || cameras.size() > kMaxSessionCameras) {
    root["cameras"].fail(fmt::format("has {} entries", cameras.size()),
                         fmt::format("Give 1 to {}", kMaxSessionCameras));
  }
  if (frames.empty()) root["frames"].fail("is empty", "List the frames");
  if (frames.size() > kMaxFrames) {
    root["frames"].fail(fmt::format("are more than the limit of {}", kMaxFrames), "List only every few frames");
  }

  Session session;
  const auto uuid = root.find("uuid");
  session.uuid = uuid ? uuid->text() : folder_name(fs::absolute(file).parent_path());
  for (const JsonInput& camera : cameras) {
    camera.expect_keys({"mount", "K", "width", "height", "depth_unit_m", "check_depth", "guess"});
    session.cameras.push_back(read_camera(camera));
  }
  session.motion = read_motion(root, frames);
  std::vector<std::map<int, fs::path>> files = read_depth_files(frames, session);
  for (std::size_t index = 0; index < cameras.size(); ++index) {
    const JsonInput& camera = cameras[index];
    DepthStream& stream = session.depth.emplace_back();
    stream.label = fmt::format("{} (camera {})", file.string(), camera.key());
    for (const auto& entry : files[index]) stream.exposures[entry.first] = 0;
    const auto unit = camera.find("depth_unit_m");
    StoredDepth stored = depth_in_files(file, std::move(files[index]), unit ? unit->number(1e-6, 1) : 0.001);
    session.cameras[index].depth_source = stored.kind;
    stream.read = depth_reader(std::move(stored), read_intrinsics(camera["K"], camera),
                               depth_check(camera, session.cameras[index].mount));
  }
  return session;
}

}  // namespace rigfit
