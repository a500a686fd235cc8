#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/depth/stereo/stereo.h"
#include "tests/depth/instruction_sets.h"

namespace rigfit::test {
namespace {

using stereo::share_differing;

// A slanted wall with a pattern of waves, and before it a board with another. Both are known between the pixels.
struct Stage {
  int width = 0;
  int height = 0;
  double gain = 1;  // of the right eye, as are the next two
  double row_error = 0;
  int pattern = 0;
  bool blank_corner = false;

  stereo::Rig rig() const { return {{0.5 * width, 0.5 * width, width / 2.0, height / 2.0}, 0.1, 0.25}; }
  double wall(double x, double y) const { return 0.03 * width + 0.02 * x + 0.1 * y; }
  double board() const { return 0.1637 * width; }
  bool on_board(double x, double y) const { return x > 0.45 * width && x < 0.65 * width && y > 0.4 * height; }
  double disparity(double x, double y) const { return on_board(x, y) ? board() : wall(x, y); }

  double brightness(double x, double y, bool of_board, int seed) const {
    if (blank_corner && !of_board && x > 0.7 * width && y < 0.5 * height) return 120;
    const double scale = std::min(1.0, 640.0 / width);
    double sum = 120;
    for (int wave = 1; wave <= 7; ++wave) {
      const double angle = 2.4 * wave + seed + (of_board ? 1 : 0), frequency = 0.13 * wave * scale;
      sum += 9 * std::sin(frequency * (x * std::cos(angle) + y * std::sin(angle)) + wave * wave);
    }
    return sum;
  }

  GreyImage photograph() const {
    GreyImage pair{2 * width, height};
    Random random(1);
    const auto add = [&](double grey) { pair.values.push_back(std::uint8_t(grey + random.uniform(-1, 2))); };
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) add(brightness(x, y, on_board(x, y), 0));
      for (int x = 0; x < width; ++x) {
        const bool of_board = on_board(x + board(), y);
        const double in_left = of_board ? x + board() : (x + wall(0, y)) / (1 - 0.02);
        add(gain * brightness(in_left, y + row_error, of_board, pattern));
      }
    }
    return pair;
  }

  // In the camera's pixels, of each value that the depth has.
  std::vector<double> errors(const DepthImage& depth) const {
    std::vector<double> found;
    for (int cell = 0; cell < std::ssize(depth.values); ++cell) {
      if (depth.values[cell] == 0) continue;
      const int u = cell % depth.width, v = cell / depth.width;
      const Pinhole lens = rig().lens;
      const double x = (u - depth.lens.cx) / depth.lens.fx * lens.fx + lens.cx;
      const double y = (v - depth.lens.cy) / depth.lens.fy * lens.fy + lens.cy;
      found.push_back(lens.fx * rig().baseline / (depth.values[cell] * depth.metres_per_unit) - disparity(x, y));
    }
    return found;
  }
};

double share_beyond(const std::vector<double>& errors, double limit) {
  return double(std::ranges::count_if(errors, [&](double e) { return std::abs(e) > limit; })) / double(errors.size());
}

TEST_CASE("stereo depth is unbiased and right to a fraction of a pixel, at any size and on any instruction set") {
  const Stage stage = GENERATE(Stage{333, 151}, Stage{1280, 160}, Stage{1922, 200});
  const GreyImage pair = stage.photograph();
  const DepthImage usual = stereo::compute_depth(pair, stage.rig(), {});
  const std::vector<double> errors = stage.errors(usual);
  CHECK(double(errors.size()) > 0.5 * double(usual.values.size()));
  CHECK(std::abs(median(errors)) < 0.02);
  CHECK(share_beyond(errors, 0.06 * usual.shrunk) < 0.1);
  CHECK(share_beyond(errors, 1) < 0.005);
  on_each_instruction_set([&] { CHECK(share_differing(stereo::compute_depth(pair, stage.rig(), {}), usual) < 0.002); });
}

TEST_CASE("stereo depth stands a darker right eye whose rows are half a pixel off") {
  const Stage stage{.width = 480, .height = 200, .gain = 0.8, .row_error = 0.5};
  const DepthImage depth = stereo::compute_depth(stage.photograph(), stage.rig(), {});
  const std::vector<double> errors = stage.errors(depth);
  CHECK(double(errors.size()) > 0.6 * double(depth.values.size()));
  CHECK(std::abs(median(errors)) < 0.1);
  CHECK(share_beyond(errors, 0.3) < 0.1);
}

TEST_CASE("no depth is invented where the wall is blank, or where only the left eye sees it") {
  const Stage stage{.width = 480, .height = 200, .blank_corner = true};
  const DepthImage depth = stereo::compute_depth(stage.photograph(), stage.rig(), {});
  int invented = 0, just_inside = 0;
  for (int cell = 0; cell < std::ssize(depth.values); ++cell) {
    if (depth.values[cell] == 0) continue;
    const int x = cell % depth.width * depth.shrunk, y = cell / depth.width * depth.shrunk;
    const double in_right = x - stage.disparity(x, y);
    const bool blank = x > 0.7 * stage.width + 10 && y < 0.5 * stage.height - 10;
    const bool hidden =
        !stage.on_board(x + 4, y) && stage.on_board(in_right - 4 + stage.board(), y - 4) && x < 0.45 * stage.width;
    invented += blank || hidden || in_right < 0 ? 1 : 0;
    just_inside += in_right > 10 && in_right < 20 ? 1 : 0;
  }
  CHECK(invented == 0);
  CHECK(just_inside > 300);  // no strip is lost for the disparities that are merely searched
}

TEST_CASE("eyes that see different things give next to no depth") {
  const Stage stage{.width = 480, .height = 200, .pattern = 5};
  CHECK(stage.errors(stereo::compute_depth(stage.photograph(), stage.rig(), {})).size() < 240);
  const GreyImage black{256, 64, std::vector<std::uint8_t>(std::size_t{256} * 64)};
  CHECK(stage.errors(stereo::compute_depth(black, stage.rig(), {})).empty());
}

TEST_CASE("the stereo kernels find the depth that the CPU does", "[gpu]") {
  // Each takes over the memory of the one before, with another size and number of disparities.
  for (const auto& [stage, nearest] : {std::pair(Stage{202, 70}, 0.06), {Stage{150, 66, 0.9, 0.3}, 0.25}}) {
    stereo::Rig rig = stage.rig();
    rig.nearest = nearest;
    const DepthImage expected = stereo::compute_depth(stage.photograph(), rig, {});
    REQUIRE(stage.errors(expected).size() > 800);
    CHECK(share_differing(stereo::compute_depth(stage.photograph(), rig, 0), expected) < 0.002);
  }
}

}  // namespace
}  // namespace rigfit::test
