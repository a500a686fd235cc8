#include "core/io/streams/depth_png.h"

#include <png.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/base/random.h"
#include "rigfit/error.h"
#include "tests/depth/libpng_writer.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;

DepthImage random_image(int width, int height) {
  Random random(width);
  DepthImage image{.width = width, .height = height};
  for (int i = 0; i < width * height; ++i) image.values.push_back(random.index(4) == 0 ? 0 : random.index(65536));
  return image;
}

TEST_CASE("depth that libpng wrote reads back under every row filter, interlaced or not") {
  const int filter =
      GENERATE(PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVG, PNG_FILTER_PAETH, PNG_ALL_FILTERS);
  const DepthImage image = random_image(GENERATE(1, 7, 8, 9, 333), 40);
  const ScratchFolder folder;
  write_with_libpng(folder / "depth.png", image,
                    {.filter = filter, .interlace = GENERATE(PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7)});
  const DepthImage read = read_depth_png(folder / "depth.png");
  CHECK(read.width == image.width);
  CHECK(read.values == image.values);
}

TEST_CASE("libpng reads the depth that we write") {
  const DepthImage image = random_image(53, 21);
  const ScratchFolder folder;
  write_depth_png(folder / "depth.png", image);
  png_image png{.version = PNG_IMAGE_VERSION};
  REQUIRE(png_image_begin_read_from_file(&png, (folder / "depth.png").c_str()));
  std::vector<std::uint16_t> values(image.values.size());
  REQUIRE(png.format == PNG_FORMAT_LINEAR_Y);
  REQUIRE(png_image_finish_read(&png, nullptr, values.data(), 0, nullptr));
  CHECK(values == image.values);
}

TEST_CASE("a PNG that is cut short or has a byte changed is refused, wherever that is") {
  const ScratchFolder folder;
  write_depth_png(folder / "whole.png", random_image(9, 5));
  const std::string whole = content_of(folder / "whole.png");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 0x10;
    CHECK_THROWS_AS(read_depth_png(folder.write("bad.png", changed)), InputError);
    CHECK_THROWS_AS(read_depth_png(folder.write("bad.png", whole.substr(0, at))), InputError);
  }
}

TEST_CASE("a PNG that cannot be depth is named with the reason") {
  const ScratchFolder folder;
  write_with_libpng(folder / "a.png", random_image(8, 8), {.bits = 8});
  CHECK_THROWS_WITH(read_depth_png(folder / "a.png"), ContainsSubstring("a.png") && ContainsSubstring("8-bit"));
  write_with_libpng(folder / "b.png", random_image(4097, 1));
  CHECK_THROWS_WITH(read_depth_png(folder / "b.png"), ContainsSubstring("4096 pixels a side"));
}

}  // namespace
}  // namespace rigfit::test
