// Runs the stereo matcher on one pair of raw grey pixels, for benchmarks/stereo.py.
#include <fmt/format.h>

#include <ctime>

#include "core/depth/stereo/stereo.h"
#include "core/io/files.h"
#include "core/io/streams/depth_png.h"

int main(int count, char** words) try {
  using namespace rigfit;
  if (count != 7) throw std::invalid_argument("usage: match_pair PIXELS WIDTH FOCAL_LENGTH BASELINE NEAREST DEPTH.png");
  const std::string pixels = read_file(words[1], std::size_t{1} << 25);
  const int width = std::stoi(words[2]);
  const GreyImage pair{width, int(pixels.size()) / width, {pixels.begin(), pixels.end()}};
  const stereo::Rig rig{{std::stod(words[3]), std::stod(words[3])}, std::stod(words[4]), std::stod(words[5])};
  const DepthImage depth = stereo::compute_depth(pair, rig, {});
  const std::clock_t began = std::clock();
  constexpr int kRepeats = 5;
  for (int repeat = 0; repeat < kRepeats; ++repeat) stereo::compute_depth(pair, rig, {});
  fmt::print("{} {}\n", double(std::clock() - began) / CLOCKS_PER_SEC / kRepeats, depth.metres_per_unit);
  write_depth_png(words[6], depth);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
