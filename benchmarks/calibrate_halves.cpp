// Calibrates the first and the second half of a session's pictures apart, for benchmarks/pictures.py.
#include <fmt/format.h>

#include "core/depth/calibration.h"
#include "core/io/datasets.h"
#include "core/io/settings_file.h"

int main(int count, char** words) try {
  using namespace rigfit;
  if (count != 2) throw std::invalid_argument("usage: calibrate_halves SESSION");
  std::array<Calibration, 2> halves;
  for (const bool late : {false, true}) {
    Session session = read_session(words[1]);
    const int middle = int(session.motion.frames.size()) / 2;
    for (PictureStream& stream : session.pictures) {
      std::erase_if(stream.exposures, [&](const auto& exposure) { return (exposure.first >= middle) != late; });
    }
    halves[int(late)] = find_method("surface").calibrate(session, load_settings().values, {});
  }
  // For each camera: its name and verdicts, and then the gap and the joint sigma in millimetres and in degrees.
  for (const CameraResult& early : halves[0].cameras) {
    const CameraResult& late = *halves[1].find(early.camera);
    fmt::print("{} {} {}", early.camera.name, name_of(early.verdict), name_of(late.verdict));
    if (early.pose && late.pose) {
      const PoseGap gap = gap_between(*early.pose, *late.pose), sigma = sigma_of(*early.covariance + *late.covariance);
      fmt::print(" {} {} {} {}", 1000 * gap.distance, 1000 * sigma.distance, degrees(gap.angle), degrees(sigma.angle));
    }
    fmt::print("\n");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
