#include "core/io/image/bitmap.h"

#include <png.h>
#include <turbojpeg.h>

#include <memory>
#include <stdexcept>

namespace rigfit {

Bitmap shrunk(const Bitmap& bitmap, int factor) {
  if (factor == 1) return bitmap;
  const int channels = bitmap.channels;
  Bitmap small{bitmap.width / factor, bitmap.height / factor, channels};
  small.pixels.reserve(std::size_t(small.width) * small.height * channels);
  for (int y = 0; y < small.height; ++y) {
    std::vector<int> sums(std::size_t(small.width) * channels);
    for (int row = y * factor; row < (y + 1) * factor; ++row) {
      const std::uint8_t* value = &bitmap.pixels[std::size_t(row) * bitmap.width * channels];
      for (int x = 0; x < small.width; ++x) {
        for (int step = 0; step < factor; ++step) {
          for (int channel = 0; channel < channels; ++channel) sums[x * channels + channel] += *value++;
        }
      }
    }
    for (const int sum : sums) small.pixels.push_back(sum / (factor * factor));
  }
  return small;
}

std::string encode_jpeg(const Bitmap& bitmap, int quality) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> codec(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  const bool grey = bitmap.channels == 1;
  const int sampling = grey ? TJSAMP_GRAY : TJSAMP_420;
  std::size_t size = tj3JPEGBufSize(bitmap.width, bitmap.height, sampling);
  std::string bytes(size, '\0');
  auto* buffer = reinterpret_cast<unsigned char*>(bytes.data());
  if (tj3Set(codec.get(), TJPARAM_QUALITY, quality) != 0 || tj3Set(codec.get(), TJPARAM_SUBSAMP, sampling) != 0 ||
      tj3Set(codec.get(), TJPARAM_NOREALLOC, 1) != 0 ||
      tj3Compress8(codec.get(), bitmap.pixels.data(), bitmap.width, 0, bitmap.height, grey ? TJPF_GRAY : TJPF_RGB,
                   &buffer, &size) != 0) {
    throw std::runtime_error(tj3GetErrorStr(codec.get()));
  }
  return bytes.substr(0, size);
}

std::string encode_png(const Bitmap& bitmap) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = unsigned(bitmap.width),
                .height = unsigned(bitmap.height),
                .format = bitmap.channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
                .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (!png_image_write_to_memory(&png, bytes.data(), &size, 0, bitmap.pixels.data(), 0, nullptr))
    throw std::runtime_error(png.message);
  return bytes.substr(0, size);
}

}  // namespace rigfit
