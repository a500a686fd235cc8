#include <Eigen/Geometry>
#include <catch2/catch_test_macros.hpp>
#include <opencv2/imgproc.hpp>

#include "core/markers/detect/detector.h"

namespace rigfit::markers {
namespace {

constexpr int kSide = 200;
constexpr int kFine = 4;  // samples a pixel, each way

// One marker, turned, in the middle of a small photo. Colours are grey levels.
struct Print {
  const Dictionary* dictionary = find_dictionary("4X4_50");
  double size_px = 60;
  int border = 1;
  double margin_px = 20;
  double ink = 20;
  double ground = 130;
  double blur_px = 0.7;
  int shake_px = 1;
  double shade = 1;  // the light left of the middle
  double glare = 0;  // added there

  // Upright, in fine samples of light.
  cv::Mat1f sheet(int id) const {
    const auto light_of = [](double grey) { return float(std::pow(grey / 255, 2.2)); };
    const auto square = [](double side_px) {
      const int side = int(kFine * side_px), first = (kFine * kSide - side) / 2;
      return cv::Rect(first, first, side, side);
    };
    const int side = dictionary->side;
    cv::Mat1f cells(side + 2 * border, side + 2 * border, light_of(ink));
    for (int cell = 0; cell < side * side; ++cell) {
      if ((dictionary->codes[id] >> cell & 1) != 0) cells(border + cell / side, border + cell % side) = light_of(205);
    }
    cv::Mat1f light(kFine * kSide, kFine * kSide, light_of(ground));
    light(square(size_px + 2 * margin_px)) = light_of(205);
    cv::resize(cells, light(square(size_px)), square(size_px).size(), 0, 0, cv::INTER_NEAREST);
    return light;
  }

  Picture photo(int id, double angle) const {
    cv::Mat1f light = sheet(id);
    const float middle = (kFine * kSide - 1) / 2.0F;
    cv::warpAffine(light, light, cv::getRotationMatrix2D({middle, middle}, -angle * 180 / CV_PI, 1), light.size(),
                   cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    const cv::Mat1f left = light.colRange(0, light.cols / 2);
    left.convertTo(left, -1, shade, glare);
    cv::resize(light, light, {kSide, kSide}, 0, 0, cv::INTER_AREA);
    cv::GaussianBlur(light, light, {}, blur_px);
    cv::blur(light, light, {shake_px, 1});
    cv::pow(light, 1 / 2.2, light);
    cv::Mat1f noise(light.size());
    cv::RNG(id + 1).fill(noise, cv::RNG::NORMAL, 0, 2);
    Picture picture{kSide, kSide, std::vector<std::uint8_t>(light.total())};
    cv::addWeighted(light, 255, noise, 1, 0, cv::Mat(light.size(), CV_8U, picture.pixels.data()), CV_8U);
    return picture;
  }

  void expect_found(double within_px) const {
    for (int id = 0; id < 4; ++id) {
      CAPTURE(id);
      const double angle = 0.1 + 0.4 * id;
      const Eigen::Matrix2d turn = Eigen::Rotation2Dd(angle).toRotationMatrix();
      const std::vector<Detection> found = detect_markers(photo(id, angle), *dictionary, {id}).markers;
      REQUIRE(found.size() == 1);
      CHECK(found[0].id == id);
      for (int i = 0; i < 4; ++i) {
        const Vector2 corner = size_px / 2 * turn * Vector2(i % 3 == 0 ? -1 : 1, i < 2 ? -1 : 1);
        CHECK((found[0].corners[i] - corner - Vector2::Constant((kSide - 1) / 2.0)).norm() < within_px);
      }
    }
  }
};

}  // namespace

TEST_CASE("markers are found through blur and shake, in any ink") {
  for (const double ink : {10, 80}) {
    for (const auto& [blur, shake] : {std::pair(1.5, 1), {2, 1}, {3, 1}, {0.7, 5}, {0.7, 7}}) {
      CAPTURE(ink, blur, shake);
      Print{.ink = ink, .blur_px = blur, .shake_px = shake}.expect_found(0.7);
    }
  }
}

TEST_CASE("markers are found across the edge of a shadow or a glare") {
  Print{.shade = 0.15}.expect_found(0.5);
  Print{.glare = 0.12}.expect_found(0.5);
}

TEST_CASE("markers are found in a narrow margin on a dark ground") {
  for (const double margin : {3, 6}) Print{.size_px = 100, .margin_px = margin, .ground = 25}.expect_found(0.4);
}

TEST_CASE("markers are found in a border of two cells") {
  Print{.dictionary = find_dictionary("APRILTAG_36H11"), .size_px = 80, .border = 2}.expect_found(0.3);
}

}  // namespace rigfit::markers
