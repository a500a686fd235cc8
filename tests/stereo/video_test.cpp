#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/depth/calibration.h"
#include "core/depth/frame_choice.h"
#include "core/io/depth/session_reader.h"
#include "core/io/depth/stereo_video.h"
#include "core/io/files.h"
#include "core/io/settings_file.h"
#include "core/io/video_frames.h"
#include "core/simulate/session/simulated_session.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

// Each frame shows its number in binary along its top, over stripes that move.
std::string numbered_video(int frames, int width, int height, const VideoCoding& coding = {}) {
  const auto draw = [&](int frame) {
    GreyImage image{width, height};
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const int bit = x < 128 ? frame >> x / 16 & 1 : 0;
        image.values.push_back(std::uint8_t(y < 16 ? 60 + 100 * bit : 60 + (x + y + 2 * frame) % 23 * 5));
      }
    }
    return image;
  };
  return video_module().encode(frames, draw, coding);
}

int number_shown(const std::optional<GreyImage>& frame) {
  if (!frame) return -1;
  const GreyImage& image = *frame;
  int number = 0;
  for (int bit = 0; bit < 8; ++bit) number |= (image.values[8 * image.width + 16 * bit + 8] > 110 ? 1 : 0) << bit;
  return number;
}

TEST_CASE("every frame of a video is the one asked for, in any order and from any thread") {
  const VideoCoding coding =
      GENERATE(VideoCoding{"mpeg4", "g=12"}, VideoCoding{"mpeg4", "g=10:bf=2"},
               VideoCoding{"libx264", "g=250:bf=3:b_strategy=0"},
               VideoCoding{"libx264", "g=14:bf=3:b_strategy=0:sc_threshold=0:x264-params=open-gop=1"});
  INFO(coding.encoder << " " << coding.options);
  const ScratchFolder scratch;
  VideoFrames frames(scratch.write("14:55:32/clip.mp4", numbered_video(45, 144, 64, coding)));
  REQUIRE(frames.video().frames() == 45);
  REQUIRE(frames.video().width() == 144);
  std::vector<int> order(45), shown(45);
  std::iota(order.begin(), order.end(), 0);
  Random(3).shuffle(order);
  for (const int expected : {0, 20}) {
    for (int i = 0; i < expected; ++i) frames.expect(order[i]);
    parallel_for(order.size(), [&](std::size_t i) { shown[i] = number_shown(frames.read(order[i])); });
    CHECK(shown == order);
  }
}

TEST_CASE("expected frames are decoded in one pass, and kept until their last read") {
  const ScratchFolder scratch;
  VideoFrames frames(scratch.write("clip.mp4", numbered_video(10, 144, 64)));
  for (const int frame : {7, 3, 3}) frames.expect(frame);
  CHECK(number_shown(frames.read(3)) == 3);
  fs::remove(scratch / "clip.mp4");
  CHECK(number_shown(frames.read(3)) == 3);
  CHECK(number_shown(frames.read(7)) == 7);
  CHECK_THROWS_AS(frames.read(3), InputError);
}

TEST_CASE("damage costs the frames that may lean on it, and no others") {
  const ScratchFolder scratch;
  std::string content = numbered_video(16, 256, 128, GENERATE(VideoCoding{"mpeg4", "g=12"}, VideoCoding{}));
  content.replace(content.find("mdat") + 900, 300, 300, '\0');
  VideoFrames frames(scratch.write("clip.mp4", content));
  for (const int frame : {0, 7, 14}) frames.expect(frame);
  CHECK(!frames.read(7));
  CHECK(!frames.read(0));
  CHECK(number_shown(frames.read(14)) == 14);
}

TEST_CASE("the baseline goes by the lens where that tells the model, and else by the mount") {
  CHECK(droid_stereo_rig({524, 524}, 1280, Mount::ee).baseline == 0.12);
  CHECK(droid_stereo_rig({366, 366}, 640, Mount::base).baseline == 0.063);
  CHECK(droid_stereo_rig({1062, 1062}, 1920, Mount::base).baseline == 0.12);
  CHECK(droid_stereo_rig({1400, 1400}, 1920, Mount::ee).baseline == 0.063);
}

TEST_CASE("frames give way to key frames nearby that all videos have") {
  Session session{.depth = std::vector<DepthStream>(2)};
  for (int frame = 0; frame < 60; ++frame) session.depth[0].exposures[frame] = session.depth[1].exposures[frame] = 0;
  session.depth[0].key_frames = {0, 12, 24, 36, 48};
  session.depth[1].key_frames = {0, 12, 24, 48};
  CHECK(with_key_frames(session, {14, 11, 35, 22, 45, 24}, 4) == std::vector{12, 11, 35, 24, 45, 22});
}

TEST_CASE("an episode's videos may be a little short or long, and faulty ones are named") {
  const ScratchFolder scratch;
  const fs::path episode = scratch / "episode", videos = "episode/recordings/MP4";
  REQUIRE(run_rigfit({"simulate", "session", episode, "--width", "160", "--rows", "20", "--every", "20"}).status == 0);
  fs::remove_all(episode / "depth");
  const auto rows_with = [&](const std::string& name, const std::string& content) {
    fs::remove_all(scratch / videos);
    scratch.write(videos / name, content);
    const Session session = read_session(episode);
    CHECK(session.cameras[0].depth_source == "stereo");
    CHECK(number_shown(session.depth[0].picture(13)) == 13);
    CHECK(session.depth[0].picture(0).width == 320);  // twice what the intrinsics are given for
    CHECK(session.depth[0].key_frames.front() == 0);
    return session.depth[0].exposures.size();
  };
  const std::string whole = numbered_video(19, 640, 180), name = "20000001-stereo.mp4";
  CHECK(rows_with("20000001-Stereo.MP4", whole) == 19);
  CHECK(rows_with("20000001.mp4", whole) == 19);
  CHECK(rows_with(name, numbered_video(16, 640, 180)) == 16);
  CHECK(rows_with(name, numbered_video(22, 640, 180)) == 20);

  std::string holed = whole;
  scratch.write(videos / name, holed.replace(holed.find("mdat") + 900, 300, 300, '\0'));
  std::vector<std::string> warnings;
  const Session damaged = read_session(episode, {.warn = [&](const std::string& text) { warnings.push_back(text); }});
  for (const int row : {0, 5}) CHECK(std::ranges::max(damaged.depth[0].read(row).values) == 0);
  CHECK(number_shown(damaged.depth[0].picture(13)) == 13);
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], ContainsSubstring(name + ": has damaged frames"));

  const auto refusal = [&](const std::string& file, const std::string& content) {
    fs::remove_all(scratch / videos);
    scratch.write(videos / file, content);
    const ProgramRun run = run_rigfit({"calibrate", episode, "--out", scratch / "out"});
    CHECK(run.status == 2);
    CHECK(std::ranges::count(run.err, '\n') == 1);
    return run.err;
  };
  CHECK_THAT(refusal(name, ""), ContainsSubstring(name + ": is empty"));
  CHECK_THAT(refusal(name, whole.substr(0, whole.size() / 2)), ContainsSubstring(name + ": is cut short"));
  CHECK_THAT(refusal(name, "<html>Access denied</html>"), ContainsSubstring("not an MP4"));
  CHECK_THAT(refusal(name, numbered_video(9, 640, 180)), ContainsSubstring("has 9 frames, but the trajectory has 20"));
  CHECK_THAT(refusal(name, numbered_video(19, 160, 90)), ContainsSubstring("not two pictures side by side"));
  CHECK_THAT(refusal(name, numbered_video(1, 8400, 16)), ContainsSubstring("past the limit of 8192x4096"));
  CHECK_THAT(refusal("20000001.mp4", numbered_video(19, 160, 90)), ContainsSubstring("-stereo.mp4"));
}

TEST_CASE("all three cameras are found from stereo pairs") {
  SimulatedSession simulated = simulate_session({.seed = 4, .every = 27});
  for (int index = 0; index < 3; ++index) {
    DepthStream& stream = simulated.session.depth[index];
    const stereo::Rig rig = droid_stereo_rig(stream.read(0).lens, 640, simulated.session.cameras[index].mount);
    stream.read = [&, index, rig](int row) {
      return stereo::compute_depth(simulated.stereo_pair(index, row), rig, {});
    };
  }
  const Calibration found = find_method("surface").calibrate(simulated.session, load_settings().values, {});
  for (int index = 0; index < 3; ++index) {
    INFO(found.cameras[index].reason);
    REQUIRE(found.cameras[index].verdict == Verdict::good);
    const PoseGap error = gap_between(*found.cameras[index].pose, *simulated.truth.cameras[index].pose);
    CHECK(error.distance < kPromise.distance);
    CHECK(error.angle < kPromise.angle);
  }
}

TEST_CASE("an episode with videos alone is calibrated, measured and queued") {
  const ScratchFolder scratch;
  const fs::path episode = scratch / "data" / "Tue_Nov__7_14:55:32_2023", out = scratch / "out";
  REQUIRE(run_rigfit({"simulate", "session", episode, "--stereo", "--rows", "3", "--kind", "still"}).status == 0);
  REQUIRE(!fs::exists(episode / "depth"));
  const ProgramRun run = run_rigfit({"calibrate", episode, "--out", out});
  INFO(run.out << run.err);
  REQUIRE((run.status == 0 || run.status == 3));  // a wrist that holds still may be weak
  const fs::path result = list_folder(out).front() / "calib_ba.json";
  CHECK(nlohmann::json::parse(content_of(result))["cameras"]["exo1"]["depth_source"] == "stereo");
  const auto errors = nlohmann::json::parse(run_rigfit({"evaluate", result, episode / "truth.json", "--json"}).out);
  for (const char* camera : {"exo1", "exo2"}) CHECK(errors["cameras"][camera]["error_mm"] < 15);
  CHECK(run_rigfit({"measure", episode, "--use-calib", result}).status == 0);
  run_rigfit({"nightly", scratch / "data", "--out", scratch / "nightly"});
  CHECK(fs::exists(scratch / "nightly" / result.lexically_relative(out)));
}

}  // namespace
}  // namespace rigfit::test
