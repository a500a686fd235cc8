#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "core/base/random.h"
#include "core/io/datasets.h"
#include "core/io/image/bitmap.h"
#include "core/io/input_log.h"
#include "core/io/planes.h"
#include "core/io/streams/depth_png.h"
#include "core/robot/joint_curve.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

constexpr int kWidth = 202;  // no whole number of JPEG's blocks
constexpr int kHeight = 122;

Bitmap painted(int channels, const std::function<double(int x, int y, int channel)>& value) {
  Bitmap bitmap{kWidth, kHeight, channels};
  for (int at = 0; at < kWidth * kHeight * channels; ++at) {
    bitmap.pixels.push_back(
        std::uint8_t(std::lrint(value(at / channels % kWidth, at / channels / kWidth, at % channels))));
  }
  return bitmap;
}

// Red in the lower right corner, and blue elsewhere.
Bitmap flag() {
  return painted(3, [](int x, int y, int channel) { return channel == (x > 150 && y > 90 ? 0 : 2) ? 255 : 0; });
}

int value_at(const GreyImage& plane, double across, double down) {
  return plane.values.at(int(down * (plane.height - 1)) * plane.width + int(across * (plane.width - 1)));
}

struct Rig {
  Rig() {
    folder.write("arm.urdf", R"(<robot name="r"><link name="base"/>
      <link name="tip"><visual><geometry><sphere radius="0.02"/></geometry></visual></link>
      <joint name="lift" type="prismatic"><parent link="base"/><child link="tip"/><axis xyz="0 0 1"/>
      <limit lower="0" upper="1" effort="1" velocity="1"/></joint></robot>)");
    folder.write("left", encode_png(flag()));
  }

  json& camera() { return content["cameras"]["web"]; }

  Session read(const ReadContext& options = {}) const {
    return read_session(folder.write("session.json", content.dump()), options);
  }

  PlanarPicture picture() const {
    PlanarPicture copy;
    read().pictures[0].read(std::array{1}, [&](int, const Shot& shot) {
      copy = {joined({shot.left.luma}), joined({shot.left.blue}), joined({shot.left.red})};
    });
    return copy;
  }

  void add_to_frames(const std::string& key, const std::string& file) {
    for (json& frame : content["frames"]) frame[key]["web"] = file;
  }

  ScratchFolder folder;
  json content = json::parse(R"({"robot": "arm.urdf",
    "cameras": {"web": {"mount": "base", "K": [[150, 0, 100], [0, 150, 60], [0, 0, 1]]}},
    "frames": [{"joints": {"lift": 0}, "pictures": {"web": "left"}}, {"joints": {"lift": 0.5}, "pictures": {"web": "left"}}]})");
};

TEST_CASE("stills give their brightness and colour, from JPEG and from PNG") {
  const Rig rig;
  rig.folder.write("left", GENERATE(encode_png(flag()), encode_jpeg(flag(), 95)));
  const PlanarPicture picture = rig.picture();
  REQUIRE(picture.luma.width == kWidth);
  REQUIRE(picture.luma.height == kHeight);
  // Red and blue in JFIF's YCbCr.
  const std::array<int, 3> red{76, 85, 255}, blue{29, 255, 107};
  for (int index = 0; const GreyImage& plane : {picture.luma, picture.blue, picture.red}) {
    CHECK(std::abs(value_at(plane, 1, 1) - red[index]) <= 2);
    CHECK(std::abs(value_at(plane, 1, 0.5) - blue[index]) <= 2);
    CHECK(std::abs(value_at(plane, 0.5, 1) - blue[index++]) <= 2);
  }
  rig.folder.write("left", encode_jpeg(painted(1, [](int x, int, int) { return x; }), 95));
  CHECK(std::abs(value_at(rig.picture().luma, 1, 0.5) - (kWidth - 1)) <= 1);
  CHECK(rig.picture().blue.values.empty());
}

TEST_CASE("a still is read as a viewer shows it") {
  Rig rig;
  rig.camera().erase("K");
  // For each EXIF tag, the corner in which the stored lower right one is shown.
  const auto [tag, across, down] =
      GENERATE(table<char, int, int>({{2, 0, 1}, {3, 0, 0}, {4, 1, 0}, {5, 1, 1}, {6, 0, 1}, {7, 0, 0}, {8, 1, 0}}));
  std::string exif(
      "\xff\xe1\0\x22"
      "Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0?\0\0\0\0\0\0\0",
      36);
  exif[exif.find('?')] = tag;
  rig.folder.write("left", encode_jpeg(flag(), 95).insert(2, exif));
  const PlanarPicture picture = rig.picture();
  CHECK(picture.luma.width == (tag < 5 ? kWidth : kHeight));
  CHECK(value_at(picture.luma, across, down) > 70);
  CHECK(value_at(picture.red, across, down) > 250);
}

TEST_CASE("a lens is given or doubted, and only a robot that is seen in pictures is simplified") {
  Rig rig;
  const Session given = rig.read();
  CHECK(given.pictures[0].lens.fx == 150);
  CHECK_FALSE(given.pictures[0].lens_doubt);
  CHECK(given.depth[0].exposures.empty());
  const LinkSurface& ball = given.motion.robot->surfaces[1];
  REQUIRE_FALSE(ball.drawn.triangles.empty());
  for (const auto& [a, b, c] : ball.drawn.triangles) {
    const auto& corners = ball.drawn.vertices;
    CHECK(((corners[a] + corners[b] + corners[c]) / 3).norm() > 0.0195F);
  }
  rig.camera().erase("K");
  const PictureStream guessed = rig.read().pictures[0];
  CHECK(std::abs(2 * std::atan(kWidth / 2.0 / guessed.lens.fx) - radians(65)) < 1e-6);
  CHECK(guessed.lens.cx == 100.5);
  CHECK(guessed.lens_doubt.value().focal == 0.3);
}

TEST_CASE("distortion is taken out of pictures") {
  Rig rig;
  rig.camera()["distortion"] = {-0.25, 0.05, 0.004, -0.003, 0.01};
  // Each pixel holds its own column or row. OpenCV's projectPoints gave where these three are seen.
  const std::array<std::array<double, 4>, 3> seen{
      {{10, 5, 19.634, 11.320}, {190, 30, 181.130, 33.137}, {60, 110, 61.501, 108.131}}};
  for (const int axis : {0, 1}) {
    rig.folder.write("left", encode_png(painted(1, [&](int x, int y, int) { return axis == 0 ? x : 2 * y; })));
    const GreyImage luma = rig.picture().luma;
    for (const auto& point : seen) {
      CHECK(std::abs(luma.values[int(point[1] * kWidth + point[0])] - (1 + axis) * point[2 + axis]) <= 0.51);
    }
  }
}

TEST_CASE("pairs of stills give depth, unless the camera has its own") {
  Rig rig;
  constexpr int kDisparity = 12;
  std::vector<double> texture((kWidth + kDisparity) * kHeight);
  std::ranges::generate(texture, [random = Random(1)]() mutable { return random.uniform(0, 255); });
  for (const int shift : {0, kDisparity}) {
    const auto value = [&](int x, int y, int) { return texture[y / 2 * (kWidth + kDisparity) + (x + shift) / 2]; };
    rig.folder.write(shift == 0 ? "left" : "right", encode_png(painted(1, value)));
  }
  rig.add_to_frames("right_pictures", "right");
  CHECK_THROWS_WITH(rig.read(), ContainsSubstring(R"(has right pictures, but no "baseline_m")"));
  rig.camera()["baseline_m"] = 0.08;
  const Session session = rig.read();
  CHECK(session.cameras[0].depth_source == "stereo");
  const DepthImage depth = session.depth[0].read(1);
  CHECK(std::abs(depth.values[depth.values.size() / 2 + depth.width / 4] * depth.metres_per_unit -
                 150 * 0.08 / kDisparity) < 0.01);
  CHECK(rig.read({.depth_only = true}).depth[0].read(1).values == depth.values);

  write_depth_png(rig.folder / "depth.png", {kWidth, kHeight, std::vector<std::uint16_t>(kWidth * kHeight, 700)});
  rig.add_to_frames("depth", "depth.png");
  const Session with_depth = rig.read();
  CHECK(with_depth.cameras[0].depth_source == "png");
  CHECK(with_depth.pictures[0].baseline == 0.08);
  CHECK_FALSE(with_depth.pictures[0].depth_of);
  const Session depth_alone = rig.read({.depth_only = true});
  CHECK(depth_alone.pictures.empty());
  CHECK(depth_alone.motion.robot->surfaces[1].drawn.triangles.empty());
}

TEST_CASE("frames with times are a motion, of joints or of recorded poses") {
  Rig rig;
  CHECK_FALSE(rig.read().motion.timed);
  for (int index = 0; json& frame : rig.content["frames"]) frame["time_s"] = 1.7e9 + 0.25 * index++;
  CHECK(std::abs(rig.read().motion.posture(0, 0.1).base_from_ee->translation().z() - 0.2) < 1e-9);

  // A turn of 1 rad/s about z, on a circle of 0.5 m.
  const auto pose_at = [](double time) {
    return Pose(Eigen::AngleAxisd(time, Vector3::UnitZ()) * Eigen::Translation3d(0.5, 0, 0));
  };
  rig.content["frames"].clear();
  for (const double time : {0.0, 0.1, 0.18, 0.3, 0.4}) {
    json& frame = rig.content["frames"].emplace_back(json{{"time_s", time}});
    const Eigen::Matrix4d matrix = pose_at(time).matrix();
    for (const auto& row : matrix.rowwise()) frame["T_base_ee"].push_back({row[0], row[1], row[2], row[3]});
  }
  const Motion motion = rig.read().motion;
  CHECK(gap_between(*motion.posture(2, 0.05).base_from_ee, pose_at(0.23)).distance < 2e-5);
  CHECK(gap_between(*motion.posture(3, -0.16).base_from_ee, pose_at(0.14)).angle < 1e-6);
  CHECK((recorded_ee_velocity(motion, 2, 0.05) - Vector6::Unit(5)).norm() < 2e-3);
  CHECK(motion.posture(4, 1).base_from_ee->isApprox(pose_at(0.4)));
  CHECK(motion.posture(0, -1).base_from_ee->isApprox(pose_at(0)));
}

TEST_CASE("a still that is read counts as an input") {
  Rig rig;
  rig.content["frames"][1]["pictures"]["web"] = rig.folder.write("second", encode_png(flag()));
  const ReadContext context;
  const Session session = rig.read(context);
  session.pictures[0].read(std::array{1}, [](int, const Shot&) {});
  CHECK(context.files->stamps().contains(rig.folder / "second"));
}

TEST_CASE("a mistake about pictures or times is named with its place") {
  const auto refuses = [](const std::map<std::string, json>& changes, const std::string& message) {
    Rig rig;
    rig.folder.write("small", encode_png(shrunk(flag(), 2)));
    rig.folder.write("cut", encode_jpeg(flag(), 95).substr(0, 900));
    for (const auto& [place, value] : changes) rig.content[json::json_pointer(place)] = value;
    CHECK_THROWS_WITH(rig.picture(), ContainsSubstring(message));
  };
  const json barrel{-0.1, 0, 0, 0};
  refuses({{"/frames/1/pictures/web", "gone"}}, "gone: cannot be read");
  refuses({{"/frames/1/pictures/web", "cut"}}, "cut: is not a readable PNG or JPEG");
  refuses({{"/frames/1/pictures/web", "small"}}, "small: is 101x61, but its camera's left is 202x122");
  refuses({{"/frames/0/pictures/web", "small"}}, R"(Add the "width" and "height")");
  refuses({{"/frames/1/pictures/wep", "left"}}, "frames[1].pictures.wep is not one of the cameras");
  refuses({{"/frames/1/right_pictures/web", "left"}}, R"(nothing under "right_pictures" in frames[0])");
  refuses({{"/frames/0/right_pictures/web", "left"},
           {"/frames/1/right_pictures/web", "left"},
           {"/cameras/web/baseline_m", 120}},
          "baseline_m is 120");
  refuses({{"/cameras/web/mount", "ee"}, {"/robot", nullptr}},
          "frames[0] does not say where the wrist camera's link is");
  refuses({{"/cameras/web/distortion", {-0.1, 0.01}}}, "distortion has 2 terms");
  refuses({{"/cameras/web/distCoeffs", barrel}}, R"(Name it "distortion")");
  refuses({{"/cameras/web/distortion", barrel}, {"/cameras/web/K", nullptr}}, R"(needs the "K")");
  refuses({{"/cameras/web/distortion", barrel}, {"/cameras/web/distortion_model", "equidistant"}}, "is not a model");
  refuses({{"/cameras/web/K", nullptr}, {"/frames/0/depth/web", "0.png"}}, "K");
  refuses({{"/frames/0/time_s", 0}}, R"(frames[1] has no "time_s")");
  refuses({{"/frames/0/time_s", 1}, {"/frames/1/time_s", 1}}, "frames[1].time_s is no later");
  refuses({{"/frames/0/time_s", 0}, {"/frames/1/time_s", 33}}, "Give seconds");
}

TEST_CASE("measure and the Chamfer method tell that pictures are not enough for them") {
  const Rig rig;
  rig.read();
  for (const ProgramRun& run : {run_rigfit({"measure", rig.folder.path()}),
                                run_rigfit({"calibrate", rig.folder.path(), "--method", "chamfer"})}) {
    CHECK(run.status == 2);
    CHECK_THAT(run.err, ContainsSubstring("has pictures but no depth") && ContainsSubstring("default method"));
  }
}

}  // namespace
}  // namespace rigfit::test
