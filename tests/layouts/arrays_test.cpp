#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <numeric>

#include "core/io/streams/depth_array.h"
#include "rigfit/error.h"
#include "tests/layouts/fixtures.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Steps = std::vector<std::uint16_t>;

TEST_CASE("each number type, byte order and axis order gives the same steps") {
  const ScratchFolder folder;
  const Steps expected{500, 0, 1250, 0, 2000, 0, 750, 1000, 1500, 250};
  const std::vector<float> metres{0.5, NAN, 1.25, INFINITY, 2, -INFINITY, 0.75, 1, 1.5, 0.25};
  std::string swapped = raw_bytes(expected);
  for (std::size_t at = 0; at < swapped.size(); at += 2) std::swap(swapped[at], swapped[at + 1]);
  for (const std::string& bytes : {
           npy_bytes("<u2", "2, 5", raw_bytes(expected)),
           npy_bytes(">u2", "1, 2, 5", swapped),
           npy_bytes("<u2", "2, 5, 1", raw_bytes(Steps{500, 0, 0, 750, 1250, 1000, 0, 1500, 2000, 250}), true),
           npy_bytes("<i4", "2L, 5L", raw_bytes(std::vector{500, -1, 1250, 0, 2000, 99999, 750, 1000, 1500, 250})),
           npy_bytes("<f2", "2, 5",
                     raw_bytes(Steps{0x3800, 0x7E00, 0x3D00, 0x7C00, 0x4000, 0xFC00, 0x3A00, 0x3C00, 0x3E00, 0x3400})),
           npy_bytes("<f4", "2, 5", raw_bytes(metres)),
           npy_bytes("<f8", "2, 5", raw_bytes(std::vector<double>(metres.begin(), metres.end()))),
           npy_bytes("<f4", "2, 5", raw_bytes(std::vector<float>(expected.begin(), expected.end()))),
       }) {
    INFO(bytes.substr(10, 70));
    const DepthImage image = DepthArray(folder.write("0.npy", bytes)).read(0, 0.001);
    CHECK((image.width == 5 && image.height == 2 && image.metres_per_unit == 0.001));
    CHECK(image.values == expected);
  }
}

TEST_CASE("float depth keeps what it has below a millimetre") {
  DepthImage image;
  set_depth_values(image, std::vector{0.3001F, 0.30026F, 0.45F}, false, 0.001);
  CHECK(image.metres_per_unit == 0.0001);
  CHECK(image.values == Steps{3001, 3003, 4500});
  set_depth_values(image, std::vector{0.3004F, 13.107F}, false, 0.001);
  CHECK(image.values == Steps{1502, 65535});
}

TEST_CASE("a stack's frames are read in any order, compressed or not, in either axis order") {
  constexpr std::size_t kFrames = 24;
  constexpr std::size_t kPixels = 300 * 200;
  const bool compressed = GENERATE(false, true);
  const bool fortran = GENERATE(false, true);
  const auto value = [](std::size_t frame, std::size_t pixel) {
    return frame == 5 ? 0 : 1 + (frame * 131 + pixel * pixel) % 9973;
  };
  Steps all(kFrames * kPixels);
  for (std::size_t at = 0; at < all.size(); ++at) {
    all[at] = fortran ? value(at % kFrames, at / kFrames % 200 * 300 + at / kFrames / 200)
                      : value(at / kPixels, at % kPixels);
  }
  const ScratchFolder folder;
  write_zip(folder / "stack.npz",
            {{"arr_0.npy", npy_bytes("<u2", "24, 200, 300", raw_bytes(all), fortran)},
             {"K.npy", npy_bytes("<f8", "3, 3", std::string(72, 0))}},
            compressed);
  const DepthArray array(folder / "stack.npz");
  for (const std::size_t frame : {20, 3, 23, 9, 8, 0}) {
    Steps expected(kPixels);
    for (std::size_t pixel = 0; pixel < kPixels; ++pixel) expected[pixel] = value(frame, pixel);
    CHECK((array.read(frame, 0.001).values == expected));
  }
  std::vector filled(kFrames, true);
  filled[5] = false;
  CHECK(array.filled_frames() == filled);
}

TEST_CASE("an array that cannot be depth is refused with the cause") {
  const ScratchFolder folder;
  const auto refuses = [&](const std::string& bytes, const std::string& cause) {
    CHECK_THROWS_WITH(DepthArray(folder.write("0.npy", bytes)), ContainsSubstring("0.npy") && ContainsSubstring(cause));
  };
  const std::string data(10000, 1);
  refuses("", "no readable NumPy header");
  refuses(npy_bytes("<u2", "4294967296, 4294967296", data), "no readable NumPy header");
  refuses(npy_bytes("<u2", "-1, 9", data), "no readable NumPy header");
  refuses(npy_bytes("<u2", "100, 100", data), "is truncated");
  refuses(npy_bytes("|u1", "20, 20", data), "cannot hold depth");
  refuses(npy_bytes("|O", "20, 20", data), "cannot hold depth");
  refuses(npy_bytes("<u2", "20, 20, 3", data), "(20, 20, 3)");
  refuses(npy_bytes("<u2", "0, 20", data), "20x0 pixels");
  const std::string picture = npy_bytes("<u2", "20, 20", data.substr(0, 800));
  write_zip(folder / "0.npz", {{"left.npy", picture}, {"right.npy", picture}}, true);
  CHECK_THROWS_WITH(DepthArray(folder / "0.npz"), ContainsSubstring("left, right"));
  write_zip(folder / "0.npz", {{"disparity.npy", picture}}, true);
  CHECK_THROWS_WITH(DepthArray(folder / "0.npz"), ContainsSubstring("baseline"));
}

TEST_CASE("of two arrays with one name the later counts, as in NumPy") {
  const ScratchFolder folder;
  const auto picture = [](std::uint16_t value) { return npy_bytes("<u2", "9, 9", raw_bytes(std::vector(81, value))); };
  write_zip(folder / "0.npz", {{"depth.npy", picture(500)}, {"later.npy", picture(700)}}, false);
  std::string bytes = content_of(folder / "0.npz");
  for (const std::size_t at : {bytes.find("later"), bytes.rfind("later")}) bytes.replace(at, 5, "depth");
  CHECK(DepthArray(folder.write("0.npz", bytes)).read(0, 0.001).values[0] == 700);
}

TEST_CASE("an archive with any byte changed is refused, or gives the same depth") {
  const ScratchFolder folder;
  Steps steps(60);
  std::iota(steps.begin(), steps.end(), 700);
  write_zip(folder / "0.npz", {{"depth.npy", npy_bytes("<u2", "6, 10", raw_bytes(steps))}}, GENERATE(false, true));
  const std::string whole = content_of(folder / "0.npz");
  int refused = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 0x55;
    try {
      const Steps read = DepthArray(folder.write("1.npz", changed)).read(0, 0.001).values;
      CHECK(read == steps);
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 150);
}

}  // namespace
}  // namespace rigfit::test
