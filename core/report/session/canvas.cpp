#include "core/report/session/canvas.h"

#include <freetype/freetype.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "core/base/module.h"

namespace rigfit::report {
namespace {

template <class Visit>
void for_each_pixel(const Eigen::AlignedBox2f& box, const Visit& visit) {
  if (!(box.min().array() <= box.max().array()).all()) return;  // isEmpty() would let a NaN pass
  for (int y = int(box.min().y()); y <= int(box.max().y()); ++y) {
    for (int x = int(box.min().x()); x <= int(box.max().x()); ++x) visit(x, y);
  }
}

void mix(std::uint8_t* pixel, Colour colour, float opacity) {
  const int weight = int(256 * std::clamp(opacity, 0.0F, 1.0F));
  for (int i = 0; i < 3; ++i) pixel[i] = std::uint8_t((pixel[i] * (256 - weight) + colour[i] * weight) >> 8);
}

}  // namespace

struct Canvas::Font {
  Font() {
    const std::filesystem::path file = shared_file("DejaVuSans.ttf");
    if (FT_Init_FreeType(&library) == 0 && FT_New_Face(library, file.c_str(), 0, &face) == 0) return;
    FT_Done_FreeType(library);
    throw std::runtime_error(file.string() + " is missing or damaged; build rigfit again");
  }
  ~Font() { FT_Done_FreeType(library); }

  FT_Library library = nullptr;
  FT_Face face = nullptr;
};

Canvas::Canvas(int width, int height)
    : bitmap_{width, height, 3, std::vector<std::uint8_t>(std::size_t(3) * width * height, 255)},
      whole_(Point::Zero(), Point(width - 1, height - 1)),
      clip_(whole_),
      font_(std::make_unique<Font>()) {}

Canvas::~Canvas() = default;

void Canvas::blend(int x, int y, Colour colour, float opacity) {
  if (clip_.contains(Point(x, y))) mix(&bitmap_.pixels[3 * (std::size_t(y) * bitmap_.width + x)], colour, opacity);
}

void Canvas::fill(const Eigen::AlignedBox2f& box, Colour colour) {
  for_each_pixel(box.intersection(clip_), [&](int x, int y) { blend(x, y, colour, 1); });
}

void Canvas::paste(const Bitmap& picture, const Eigen::AlignedBox2f& box) {
  const Eigen::Array2f size(picture.width, picture.height);
  const Eigen::Array2f scale = size / (box.sizes().array() + 1);
  const auto colour_at = [&](int x, int y) {
    const std::uint8_t* pixel =
        &picture.pixels[picture.channels * (std::size_t(std::min(y, picture.height - 1)) * picture.width +
                                            std::min(x, picture.width - 1))];
    const int step = picture.channels / 3;
    return Eigen::Array3f(pixel[0], pixel[step], pixel[step + step]);
  };
  for_each_pixel(box.intersection(clip_), [&](int x, int y) {
    const Eigen::Array2f at = (((Point(x, y) - box.min()).array() + 0.5F) * scale - 0.5F).max(0);
    const int left = int(at.x()), top = int(at.y());
    const float across = at.x() - float(left), down = at.y() - float(top);
    const auto row = [&](int own) {
      return Eigen::Array3f((1 - across) * colour_at(left, own) + across * colour_at(left + 1, own));
    };
    const Eigen::Array3f colour = (1 - down) * row(top) + down * row(top + 1) + 0.5F;
    blend(x, y, {std::uint8_t(colour[0]), std::uint8_t(colour[1]), std::uint8_t(colour[2])}, 1);
  });
}

// A cloud has a million of these, so its pixels are not clipped one by one.
void Canvas::dot(const Point& centre, float radius, Colour colour, float opacity) {
  const float reach = radius + 0.5F;
  const Point first = (centre.array() - reach + 1).max(clip_.min().array());
  const Point last = (centre.array() + reach).min(clip_.max().array());
  std::uint8_t* const pixels = bitmap_.pixels.data();
  const std::size_t width = bitmap_.width;
  for_each_pixel({first, last}, [=, at = centre](int x, int y) {
    mix(pixels + 3 * (y * width + x), colour, opacity * std::min(1.0F, reach - (Point(x, y) - at).norm()));
  });
}

void Canvas::line(const Point& from, const Point& to, float thickness, Colour colour) {
  const Point way = to - from;
  const Point reach = Point::Constant(thickness / 2 + 0.5F);
  for_each_pixel(clip_.intersection({from.cwiseMin(to) - reach, from.cwiseMax(to) + reach}), [&](int x, int y) {
    const Point offset = Point(x, y) - from;
    const float along = std::clamp(offset.dot(way) / std::max(way.squaredNorm(), 1e-6F), 0.0F, 1.0F);
    blend(x, y, colour, reach.x() - (offset - along * way).norm());
  });
}

Canvas::Point Canvas::text(Point start, std::string_view utf8, int size, Colour colour) {
  FT_Set_Pixel_Sizes(font_->face, 0, size);
  for (const char32_t letter : std::filesystem::path(std::u8string(utf8.begin(), utf8.end())).u32string()) {
    if (start.x() > clip_.max().x()) break;
    if (FT_Load_Char(font_->face, letter, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT) != 0) continue;
    const FT_GlyphSlotRec& glyph = *font_->face->glyph;
    for (int y = 0; y < int(glyph.bitmap.rows); ++y) {
      for (int x = 0; x < int(glyph.bitmap.width); ++x) {
        blend(int(start.x()) + glyph.bitmap_left + x, int(start.y()) - glyph.bitmap_top + y, colour,
              float(glyph.bitmap.buffer[y * glyph.bitmap.pitch + x]) / 255);
      }
    }
    start.x() += float(glyph.advance.x) / 64;
  }
  return start;
}

}  // namespace rigfit::report
