#include <png.h>

#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/io/markers/photo_file.h"
#include "core/markers/detect/detector.h"
#include "core/simulate/scene/render.h"
#include "tests/markers/fixtures.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::markers {
namespace {

using Catch::Matchers::ContainsSubstring;

struct Shot {
  Robot robot;
  StagedScene staged;
  Picture picture;

  explicit Shot(const std::string& dictionary) : robot(robot_from(example_arm_json("DICT_4X4_100", dictionary))) {
    staged = stage_scene(robot, SceneKind::webcam, 1, robot.staging.poses[0].second);
    picture = render_photo(robot, staged, staged.cameras[1]);
  }

  Detections detect() const { return detect_markers(picture, *robot.dictionary, robot.ids()); }

  std::vector<double> corner_errors() const {
    std::vector<double> errors;
    for (const Detection& detection : detect().markers) {
      const Quad truth = true_corners(staged.markers.at(robot.find_marker(detection.id).value()), staged.cameras[1]);
      for (int i = 0; i < 4; ++i) errors.push_back((detection.corners[i] - truth[i]).norm());
    }
    return errors;
  }
};

Picture speckles(int width, int height) {
  Random random(1);
  Picture picture{width, height, std::vector<std::uint8_t>(width * height)};
  for (std::uint8_t& pixel : picture.pixels) pixel = random.index(256);
  return picture;
}

// Written by libpng with one row filter, and every colour channel the same.
void write_png(const std::filesystem::path& file, const Picture& picture, int colour_type, int filter, int interlace) {
  std::FILE* stream = std::fopen(file.c_str(), "wb");
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, stream);
  png_set_IHDR(png, info, picture.width, picture.height, 8, colour_type, interlace, 0, 0);
  png_set_filter(png, 0, filter);
  const int channels = png_get_channels(png, info);
  std::vector<std::uint8_t> bytes(picture.pixels.size() * channels);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % channels == 3 ? 255 : picture.pixels[i / channels];
  std::vector<png_bytep> rows(picture.height);
  for (int y = 0; y < picture.height; ++y) rows[y] = &bytes[y * picture.width * channels];
  png_set_rows(png, info, rows.data());
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&png, &info);
  std::fclose(stream);
}

}  // namespace

TEST_CASE("the dictionaries are OpenCV's") {
  // DICT_4X4_50's marker 0 has the rows 1011, 0101, 0011 and 0010; a code starts from its lowest bit.
  CHECK(find_dictionary("4x4_50")->codes[0] == 0b0100'1100'1010'1101);
  CHECK(find_dictionary("DICT_APRILTAG_36H11")->codes.size() == 587);
}

TEST_CASE("no code is corrected so far that it could be another, or has no top left") {
  for (const Dictionary& dictionary : dictionaries()) {
    for (std::size_t id = 1; id < 30; ++id) {
      Code halfway = dictionary.codes[0];
      while (std::popcount(halfway ^ dictionary.codes[0]) < std::popcount(halfway ^ dictionary.codes[id]))
        halfway ^= std::bit_floor(halfway ^ dictionary.codes[id]);
      const std::optional<Identity> identity = identify(dictionary, halfway);
      CAPTURE(dictionary.name, id);
      CHECK_FALSE((identity && identity->id == 0));
    }
  }
  const Dictionary& original = *find_dictionary("ARUCO_ORIGINAL");
  CHECK(identify(original, original.codes[1022]).value().id == 1022);
  CHECK_FALSE(identify(original, original.codes[1023]));
}

TEST_CASE("corners are found to a fraction of a pixel, whichever way round the print is") {
  Shot shot("DICT_4X4_100");
  const std::vector<double> errors = shot.corner_errors();
  CHECK(errors.size() >= 4 * 25);
  CHECK(median(errors) < 0.15);
  for (std::uint8_t& pixel : shot.picture.pixels)
    pixel = std::lround(255 * std::pow(1 - std::pow(pixel / 255.0, 2.2), 1 / 2.2));  // in linear light
  CHECK(shot.corner_errors().size() >= errors.size() - 8);
  CHECK(median(shot.corner_errors()) < 0.25);
  CHECK(shot.detect().markers[0].inverted);
}

TEST_CASE("a mirrored photo and another dictionary are recognised") {
  Shot shot("DICT_6X6_250");
  CHECK(shot.detect().markers.size() >= 25);
  const std::vector<int> finds = finds_by_dictionary(shot.picture, shot.robot.ids());
  CHECK(dictionaries()[std::ranges::max_element(finds) - finds.begin()].name == "DICT_6X6_100");
  CHECK_FALSE(shot.detect().mirrored);
  shot.picture = upright({shot.picture, 2});
  CHECK(shot.detect().mirrored);
  CHECK(shot.detect().markers.empty());
}

TEST_CASE("noise of any size holds no marker") {
  for (const auto& [width, height] : {std::pair(128, 128), {131, 203}, {801, 805}}) {
    CHECK(detect_markers(speckles(width, height), *find_dictionary("4X4_1000"), {}).markers.empty());
  }
}

TEST_CASE("every kind of PNG gives the same grey levels") {
  const test::ScratchFolder folder;
  const Picture picture = speckles(131, 129);
  for (const int colour_type : {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA}) {
    for (const int filter : {PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVG, PNG_FILTER_PAETH}) {
      CAPTURE(colour_type, filter);
      write_png(folder / "photo.png", picture, colour_type, filter, PNG_INTERLACE_NONE);
      CHECK((read_photo(folder / "photo.png").picture.pixels == picture.pixels));
    }
  }
  write_png(folder / "photo.png", picture, PNG_COLOR_TYPE_GRAY, PNG_ALL_FILTERS, PNG_INTERLACE_ADAM7);
  CHECK((read_photo(folder / "photo.png").picture.pixels == picture.pixels));
}

TEST_CASE("a PNG of 16 bits gives its grey levels, however many of them it uses") {
  const test::ScratchFolder folder;
  const Picture picture = speckles(131, 129);
  for (const int bits : {8, 10, 12, 14, 16}) {
    std::vector<std::uint16_t> values(picture.pixels.begin(), picture.pixels.end());
    for (std::uint16_t& value : values) value <<= bits - 8;
    png_image png{.version = PNG_IMAGE_VERSION, .width = 131, .height = 129, .format = PNG_FORMAT_LINEAR_Y};
    REQUIRE(png_image_write_to_file(&png, (folder / "photo.png").c_str(), 0, values.data(), 0, nullptr));
    CHECK((read_photo(folder / "photo.png").picture.pixels == picture.pixels));
  }
}

TEST_CASE("a photo that is cut short or too small is refused") {
  const test::ScratchFolder folder;
  for (const char* name : {"photo.png", "photo.jpg"}) {
    write_photo(folder / name, speckles(200, 200));
    CHECK_THROWS_WITH(read_photo(folder.write("cut", test::content_of(folder / name).substr(0, 5000))),
                      ContainsSubstring("not a readable"));
    CHECK_THROWS_WITH(read_photo(folder.write(name, "")), ContainsSubstring("it is empty"));
    write_photo(folder / name, speckles(200, 20));
    CHECK_THROWS_WITH(read_photo(folder / name), ContainsSubstring("is 200x20 pixels"));
  }
}

TEST_CASE("padding in a JPEG does no harm, and hides no damage") {
  const test::ScratchFolder folder;
  write_photo(folder / "photo.jpg", speckles(200, 200));
  std::string bytes = test::content_of(folder / "photo.jpg");
  bytes.insert(bytes.find("\xFF\xDB"), "padding");
  CHECK((read_photo(folder.write("padded", bytes)).picture.pixels == read_photo(folder / "photo.jpg").picture.pixels));
  CHECK_THROWS_WITH(read_photo(folder.write("cut", bytes.substr(0, 5000))), ContainsSubstring("Premature end"));
  bytes.replace(bytes.find("\xFF\xDB"), 2, "\xFF\xFE");  // its table of quantisation becomes a comment
  CHECK_THROWS_WITH(read_photo(folder.write("no table", bytes)), ContainsSubstring("not a readable"));
}

TEST_CASE("each EXIF orientation is undone") {
  // The stored rows are 1 2 3 and 4 5 6.
  const std::vector<std::vector<std::uint8_t>> shown{{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                                     {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                                     {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  for (int tag = 1; tag <= 8; ++tag) CHECK(upright({{3, 2, shown[0]}, tag}).pixels == shown[tag - 1]);
}

}  // namespace rigfit::markers
