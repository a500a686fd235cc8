#include "core/io/markers/plain_png.h"

#include <libdeflate.h>

#include <array>
#include <cstring>
#include <memory>
#include <opencv2/core/hal/intrin.hpp>
#include <opencv2/imgproc.hpp>
#include <string>

namespace rigfit::markers {
namespace {

enum Filter : std::uint8_t { kNone, kSub, kUp, kAverage, kPaeth };
constexpr int kPadding = 16;  // lets a vector be read at the last pixel

// A running sum of bytes, sixteen at a time: the filter that OpenCV writes, on a grey photo.
void sum_along(const std::uint8_t* in, std::uint8_t* out, int size) {
  std::uint8_t carry = 0;
  for (int at = 0; at < size; at += 16) {
    cv::v_uint8x16 sum = cv::v_load(in + at);
    sum = cv::v_add_wrap(sum, cv::v_rotate_left<1>(sum));
    sum = cv::v_add_wrap(sum, cv::v_rotate_left<2>(sum));
    sum = cv::v_add_wrap(sum, cv::v_rotate_left<4>(sum));
    sum = cv::v_add_wrap(sum, cv::v_rotate_left<8>(sum));
    cv::v_store(out + at, cv::v_add_wrap(sum, cv::v_setall_u8(carry)));
    carry += cv::v_extract_n<15>(sum);
  }
}

// One pixel a step, with its channels in the lanes of a vector.
template <class Predict>
void add_prediction(const std::uint8_t* in, const std::uint8_t* above, std::uint8_t* out, int size, int channels,
                    Predict predict) {
  cv::v_uint16x8 left = cv::v_setzero_u16();
  cv::v_uint16x8 corner = left;
  for (int at = 0; at < size; at += channels) {
    const cv::v_uint16x8 up = cv::v_load_expand(above + at);
    left = cv::v_and(cv::v_add_wrap(cv::v_load_expand(in + at), predict(left, up, corner)), cv::v_setall_u16(255));
    cv::v_pack_store(out + at, left);
    corner = up;
  }
}

cv::v_uint16x8 paeth(cv::v_uint16x8 left, cv::v_uint16x8 up, cv::v_uint16x8 corner) {
  const cv::v_uint16x8 by_left = cv::v_absdiff(up, corner);
  const cv::v_uint16x8 by_up = cv::v_absdiff(left, corner);
  const cv::v_uint16x8 by_corner = cv::v_absdiff(cv::v_add_wrap(left, up), cv::v_add_wrap(corner, corner));
  const cv::v_uint16x8 least = cv::v_min(by_left, cv::v_min(by_up, by_corner));
  return cv::v_select(cv::v_eq(by_left, least), left, cv::v_select(cv::v_eq(by_up, least), up, corner));
}

bool unfilter(const std::uint8_t* in, const std::uint8_t* above, std::uint8_t* out, int size, int channels) {
  const std::uint8_t filter = *in++;
  const auto undo = [&](auto predict) { add_prediction(in, above, out, size, channels, predict); };
  if (filter == kNone) std::memcpy(out, in, size);
  if (filter == kSub && channels == 1) sum_along(in, out, size);
  if (filter == kSub && channels > 1) undo([](auto left, auto, auto) { return left; });
  if (filter == kAverage) undo([](auto left, auto up, auto) { return cv::v_shr<1>(cv::v_add_wrap(left, up)); });
  if (filter == kPaeth) undo([](auto left, auto up, auto corner) { return paeth(left, up, corner); });
  for (int at = 0; filter == kUp && at < size; at += 16) {
    cv::v_store(out + at, cv::v_add_wrap(cv::v_load(in + at), cv::v_load(above + at)));
  }
  return filter <= kPaeth;
}

}  // namespace

PngChunks split_png(std::string_view bytes) {
  PngChunks chunks;
  for (std::size_t at = 8; at + 12 <= bytes.size();) {
    std::size_t length = 0;
    for (const unsigned char byte : bytes.substr(at, 4)) length = length << 8 | byte;
    const std::string_view type = bytes.substr(at + 4, 4);
    const std::string_view content = bytes.substr(at + 8, length);
    if (type == "IHDR" && chunks.header.empty()) chunks.header = content;
    if (type == "eXIf") chunks.exif = content;
    if (type == "IDAT") chunks.data.push_back(content);
    at += length + 12;
  }
  return chunks;
}

bool decode_plain_png(const PngChunks& chunks, Picture& picture) {
  constexpr std::array kChannelsByColourType{1, 0, 3, 0, 0, 0, 4};
  const std::string_view header = chunks.header;
  if (header.size() != 13 || header[8] != 8 || header[12] != 0) return false;
  const int channels = kChannelsByColourType.at(header[9]);
  if (channels == 0) return false;

  std::string packed;
  packed.reserve(chunks.data.empty() ? 0 : chunks.data.back().end() - chunks.data.front().begin());
  for (const std::string_view part : chunks.data) packed += part;
  const int size = picture.width * channels;
  const std::size_t total = std::size_t(size + 1) * picture.height;
  const auto filtered = std::make_unique_for_overwrite<std::uint8_t[]>(total + kPadding);
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater ||
      libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), filtered.get(), total, nullptr) != 0) {
    return false;
  }
  std::vector<std::uint8_t> above(size + kPadding);
  std::vector<std::uint8_t> row(size + kPadding);
  for (std::size_t y = 0; y < std::size_t(picture.height); ++y, row.swap(above)) {
    if (!unfilter(&filtered[y * (size + 1)], above.data(), row.data(), size, channels)) return false;
    const cv::Mat colours(1, picture.width, CV_8UC(channels), row.data());
    const cv::Mat grey(1, picture.width, CV_8U, &picture.pixels[y * picture.width]);
    if (channels == 1) std::memcpy(grey.data, row.data(), size);
    if (channels > 1) cv::cvtColor(colours, grey, cv::COLOR_RGB2GRAY);
  }
  return true;
}

}  // namespace rigfit::markers
