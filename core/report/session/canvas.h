#pragma once

#include <memory>
#include <string_view>

#include "core/io/image/bitmap.h"
#include "core/report/session/cloud.h"

namespace rigfit::report {

constexpr Colour kInk{30, 35, 42};
constexpr Colour kFaint{105, 113, 125};

// A white picture to draw on. Whatever falls outside its clip is left out.
class Canvas {
 public:
  using Point = Eigen::Vector2f;

  Canvas(int width, int height);
  ~Canvas();

  const Bitmap& bitmap() const { return bitmap_; }
  void clip(const Eigen::AlignedBox2f& box) { clip_ = box.intersection(whole_); }
  void unclip() { clip_ = whole_; }

  void blend(int x, int y, Colour colour, float opacity);
  void fill(const Eigen::AlignedBox2f& box, Colour colour);
  void paste(const Bitmap& picture, const Eigen::AlignedBox2f& box);  // stretched over the box's pixels
  void dot(const Point& centre, float radius, Colour colour, float opacity = 1);
  void line(const Point& from, const Point& to, float thickness, Colour colour);

  // `start` is on the baseline. Returns where the text ends.
  Point text(Point start, std::string_view utf8, int size, Colour colour);

 private:
  struct Font;
  Bitmap bitmap_;
  Eigen::AlignedBox2f whole_;
  Eigen::AlignedBox2f clip_;
  std::unique_ptr<Font> font_;
};

}  // namespace rigfit::report
