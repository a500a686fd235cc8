#include <tiffio.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/io/datasets.h"
#include "core/io/files.h"
#include "core/io/streams/depth_png.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* kSession = R"({
  "uuid": "cell-3", "robot": "arm.urdf",
  "cameras": {
    "front": {"mount": "base", "K": [[100, 0, 39.5], [0, 100, 29.5], [0, 0, 1]], "width": 80, "height": 60,
              "depth_unit_m": 0.0005, "guess": [[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]},
    "hand": {"mount": "ee", "K": [[50, 0, 20], [0, 50, 15], [0, 0, 1]]}
  },
  "frames": [{"joints": {"lift": 0.25}, "depth": {"front": "0.png", "hand": "0.png"}},
             {"T_base_ee": [[1, 0, 0, 4], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], "depth": {"hand": "0.png"}}]
})";

struct Rig {
  Rig() {
    folder.write("arm.urdf", R"(<robot name="r"><link name="base"/><link name="tip"/>
      <joint name="lift" type="prismatic"><parent link="base"/><child link="tip"/><axis xyz="0 0 1"/>
      <limit lower="0" upper="1" effort="1" velocity="1"/></joint></robot>)");
    write_depth_png(folder / "0.png", {.width = 40, .height = 30, .values = std::vector<std::uint16_t>(1200, 700)});
  }

  Session read(const std::string& from = "", const std::string& to = "") const {
    std::string text = kSession;
    folder.write("session.json", text.replace(text.find(from), from.size(), to));
    Session session = read_session(folder.path());
    for (const DepthStream& stream : session.depth) stream.read(0);
    return session;
  }

  ScratchFolder folder;
};

TEST_CASE("session.json gives cameras, motion and depth") {
  const Rig rig;
  const Session session = rig.read("\"depth_unit_m\"", "\"DepthUnitM\"");
  CHECK(session.uuid == "cell-3");
  CHECK(session.cameras[0].pose_key() == "T_base_front");
  CHECK((*session.cameras[0].start * Vector3(1, 0, 0)).isApprox(Vector3(1, 3, 3)));
  CHECK(session.cameras[1].pose_key() == "T_ee_hand");
  CHECK_FALSE(session.cameras[1].start);
  CHECK(session.motion.posture(0).base_from_ee->translation() == Vector3(0, 0, 0.25));
  CHECK(session.motion.posture(1).base_from_ee->translation() == Vector3(4, 0, 0));
  CHECK(session.depth[0].exposures.size() == 1);
  CHECK(session.depth[1].exposures.size() == 2);
  const DepthImage halved = session.depth[0].read(0);
  CHECK(halved.metres_per_unit == 0.0005);
  CHECK(halved.lens.fx == 50);
  CHECK(halved.lens.cx == 19.5);
}

TEST_CASE("T_base_ee must agree with the joints") {
  const Rig rig;
  const auto read = [&](const std::string& first, const std::string& second) {
    const auto frame = [](const char* lift, const std::string& rows) {
      return std::string(R"({"joints": {"lift": )") + lift + R"(}, "T_base_ee": [)" + rows +
             R"(, [0, 0, 0, 1]], "depth": {"front": "0.png", "hand": "0.png"}},)";
    };
    return rig.read(R"("frames": [)", R"("frames": [)" + frame("0.2", first) + frame("0.6", second));
  };
  CHECK_NOTHROW(read("[1, 0, 0, 0.002], [0, 1, 0, 0], [0, 0, 1, 0.2]", "[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0.6]"));
  CHECK_THROWS_WITH(
      read("[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0.322]", "[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0.722]"),
      ContainsSubstring("122 mm and 0.0 degrees from it"));
  CHECK_THROWS_WITH(read("[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0.23]", "[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0.7]"),
                    ContainsSubstring("differently in each frame"));
  CHECK_THROWS_WITH(
      read("[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, -0.2]", "[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, -0.6]"),
      ContainsSubstring("another base frame than the URDF's, 0 mm and 180.0 degrees"));
  CHECK_THROWS_WITH(
      read("[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 0.2]", "[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 0.6]"),
      ContainsSubstring("another frame on the tool than tip"));
}

TEST_CASE("K may be flat, as ROS has it") {
  const Pinhole lens =
      Rig().read("[[50, 0, 20], [0, 50, 15], [0, 0, 1]]", "[50, 0, 20, 0, 51, 15, 0, 0, 1]").depth[1].read(0).lens;
  CHECK(std::array{lens.fx, lens.fy, lens.cx, lens.cy} == std::array<double, 4>{50, 51, 20, 15});
}

TEST_CASE("distorted depth of a slope is flat once it is read") {
  const Rig rig;
  constexpr double kBarrel = -0.2;
  const auto depth_along = [](double x) { return 1000 / (1 - 0.3 * x); };
  DepthImage image{.width = 40, .height = 30};
  for (int at = 0; at < 1200; ++at) {
    const Eigen::Vector2d seen = Eigen::Vector2i(at % 40 - 20, at / 40 - 15).cast<double>() / 50;
    Eigen::Vector2d ray = seen;
    for (int step = 0; step < 20; ++step) ray = seen / (1 + kBarrel * ray.squaredNorm());
    image.values.push_back(std::uint16_t(std::lround(depth_along(ray.x()))));
  }
  write_depth_png(rig.folder / "0.png", image);
  const DepthImage read =
      rig.read(R"("mount": "ee")", R"("mount": "ee", "distortion": [-0.2, 0, 0, 0])").depth[1].read(0);
  for (const int x : {0, 10, 39}) CHECK(std::abs(read.values[2 * 40 + x] - depth_along((x - 20) / 50.0)) < 1.1);
}

template <class Sample>
void write_tiff(const std::filesystem::path& file, std::vector<Sample> values, bool is_tiled) {
  TIFF* tiff = TIFFOpen(file.c_str(), "wb");
  for (const auto& [tag, value] : std::map<int, int>{
           {TIFFTAG_IMAGEWIDTH, 40},
           {TIFFTAG_IMAGELENGTH, 30},
           {TIFFTAG_BITSPERSAMPLE, 8 * sizeof(Sample)},
           {TIFFTAG_SAMPLEFORMAT, std::is_floating_point_v<Sample> ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
           {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
           {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
           {is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, 16}})
    TIFFSetField(tiff, tag, value);
  if (is_tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 32);
  for (int y = 0; !is_tiled && y < 30; ++y) TIFFWriteScanline(tiff, &values[40 * y], y);
  for (int index = 0; is_tiled && index < 4; ++index) {
    std::vector<Sample> tile(32 * 16);
    for (int at = 0; at < 32 * 16; ++at)
      tile[at] = values[((index / 2 * 16 + at / 32) * 40 + index % 2 * 32 + at % 32) % 1200];
    TIFFWriteEncodedTile(tiff, index, tile.data(), -1);
  }
  TIFFClose(tiff);
}

TEST_CASE("depth may be a TIFF of 16-bit steps or float metres, in strips or tiles") {
  const Rig rig;
  const bool is_tiled = GENERATE(false, true);
  std::vector<std::uint16_t> steps;
  std::vector<float> metres;
  metres.reserve(1200);
  for (int at = 0; at < 1200; ++at) metres.push_back(float(steps.emplace_back(700 + at % 40 + at / 40 * 3)) / 1000);
  write_tiff(rig.folder / "steps.tif", steps, is_tiled);
  write_tiff(rig.folder / "metres.TIFF", metres, is_tiled);
  write_tiff(rig.folder / "grey.tif", std::vector<std::uint8_t>(1200), is_tiled);
  rig.folder.write("cut.tif", read_file(rig.folder / "steps.tif", 1 << 20).substr(0, 300));
  const auto read = [&](const std::string& name) {
    return rig.read(R"("hand": "0.png")", R"("hand": ")" + name + '"').depth[1].read(0);
  };
  for (const char* name : {"steps.tif", "metres.TIFF"}) {
    CHECK(read(name).values == steps);
    CHECK(read(name).metres_per_unit == 0.001);
  }
  CHECK_THROWS_WITH(read("grey.tif"), ContainsSubstring("1 x 8 bits"));
  CHECK_THROWS_WITH(read("cut.tif"), ContainsSubstring("cut.tif: is truncated"));
}

TEST_CASE("a bag file is called one") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(read_session(folder.write("run.bag", "#ROSBAG V2.0\n")), ContainsSubstring("RealSense bag"));
}

TEST_CASE("two session files in one folder are two inputs") {
  const ScratchFolder folder;
  InputLog files;
  const auto input_at = [&](const std::filesystem::path& path) { return find_episode({path}, files).input; };
  const std::filesystem::path main_file = folder.write("session.json", "");
  CHECK(input_at(main_file) == input_at(folder.path()));
  CHECK(input_at(folder.write("second.json", "")) != input_at(folder.path()));
}

TEST_CASE("a mistake in session.json is named with its place") {
  const Rig rig;
  const auto refuses = [&](const std::string& from, const std::string& to, const std::string& message) {
    CHECK_THROWS_WITH(rig.read(from, to), ContainsSubstring(message));
  };
  refuses("\"guess\"", "\"gues\"", "cameras.front.gues is not a known key. Write \"guess\"");
  refuses("\"depth_unit_m\"", "\"depth_unit\"", "Write \"depth_unit_m\"");
  refuses("\"T_base_ee\"", "\"T_base_e\"", "frames[1].T_base_e is not a known key");
  refuses("\"base\"", "\"table\"", "cameras.front.mount is \"table\"");
  refuses("[0, -1, 0, 1]", "[0, 1, 0, 1]", "cameras.front.guess is not a rigid transform");
  refuses("[0, -1, 0, 1]", "[0, -1, 0, 1000]", "Give the translation in metres");
  refuses("[0, -1, 0, 1]", "[0, -1, 0, NaN]", "session.json: is not valid JSON");
  refuses("\"width\"", "\"dist\": [0.1, 0], \"width\"", "Name it \"distortion\"");
  refuses("\"lift\": 0.25", "", "frames[0].joints is empty");
  refuses("0.25", "250", "frames[0].joints.lift is 250");
  refuses("\"lift\"", "\"Lift_1\"", "The joints with no value are lift");
  refuses("\"front\": \"0.png\"", "\"rear\": \"0.png\"", "frames[0].depth.rear is not one of the cameras");
  refuses("\"front\": \"0.png\"", "\"front\": \"1.png\"", "1.png: cannot be read");
  refuses("\"robot\": \"arm.urdf\",", "", "frames[0] does not say where the wrist camera's link is");
  refuses("\"width\": 80, \"height\": 60,", "", "Add the \"width\" and \"height\"");
  refuses("\"height\": 60", "\"height\": 45", "cropped or stretched");
  refuses("\"uuid\": \"cell-3\",", "\"uuid\": \"a\", \"uuid\": \"b\",", "occurs twice");
  refuses("\"cell-3\"", std::string(100, '['), "nested deeper");
}

}  // namespace
}  // namespace rigfit::test
