#include "core/io/depth/depth_png.h"

#include <fmt/format.h>
#include <hwy/highway.h>
#include <libdeflate.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "core/base/error.h"
#include "core/io/files.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
constexpr std::uint32_t kMaxSide = 4096;
constexpr std::size_t kMaxFileBytes = 64 << 20;
constexpr std::size_t kChunkOverhead = 12;  // length, type and checksum
constexpr std::size_t kPixelBytes = 2;
enum Filter : std::uint8_t { kNone, kSub, kUp, kAverage, kPaeth };

InputError damaged(const fs::path& file, const std::string& cause) {
  return {file, cause, "Export or copy it again, or delete it and its frame will be left out"};
}

std::uint32_t big_endian(std::string_view bytes) {
  std::uint32_t value = 0;
  for (const unsigned char byte : bytes.substr(0, 4)) value = value << 8 | byte;
  return value;
}

std::string big_endian_bytes(std::size_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

struct Chunks {
  std::string_view header;
  std::string compressed;
};

Chunks split_chunks(std::string_view bytes, const fs::path& file) {
  if (!bytes.starts_with(kSignature)) throw damaged(file, "is not a PNG file");
  Chunks chunks;
  chunks.compressed.reserve(bytes.size());
  for (bytes.remove_prefix(kSignature.size());;) {
    const std::size_t length = big_endian(bytes);
    if (bytes.size() < length + kChunkOverhead) throw damaged(file, "is truncated");
    if (libdeflate_crc32(0, bytes.data() + 4, length + 4) != big_endian(bytes.substr(length + 8))) {
      throw damaged(file, "is damaged: a checksum does not match");
    }
    const std::string_view type = bytes.substr(4, 4);
    if (type == "IHDR") chunks.header = bytes.substr(8, length);
    if (type == "IDAT") chunks.compressed += bytes.substr(8, length);
    if (type == "IEND") return chunks;
    bytes.remove_prefix(length + kChunkOverhead);
  }
}

DepthImage empty_image(std::string_view header, const fs::path& file) {
  if (header.size() != 13) throw damaged(file, "is damaged: it has no header");
  const std::uint32_t width = big_endian(header);
  const std::uint32_t height = big_endian(header.substr(4));
  const int bits = std::uint8_t(header[8]);
  if (bits != 16 || header[9] != 0) {
    throw InputError(
        file, fmt::format("is a {} PNG of {}-bit values, which cannot hold depth", header[9] ? "colour" : "grey", bits),
        "Export the depth as a 16-bit, single-channel PNG");
  }
  if (header[12] != 0) throw InputError(file, "is an interlaced PNG", "Save it without interlacing");
  if (width == 0 || height == 0 || width > kMaxSide || height > kMaxSide) {
    throw InputError(file, fmt::format("is {}x{} pixels", width, height),
                     fmt::format("Export depth with 1 to {} pixels a side", kMaxSide));
  }
  return {.width = int(width), .height = int(height), .values = std::vector<std::uint16_t>(width * height)};
}

// A running sum over pixels, eight at a time. This is the filter that OpenCV writes.
void undo_sub(std::uint8_t* row, std::size_t size) {
  const hn::Full128<std::uint8_t> bytes;
  const hn::Full128<std::uint16_t> pixels;
  auto carry = hn::Zero(bytes);
  std::size_t at = 0;
  for (; at + 16 <= size; at += 16) {
    auto sum = hn::LoadU(bytes, row + at);
    sum = hn::Add(sum, hn::ShiftLeftBytes<2>(bytes, sum));
    sum = hn::Add(sum, hn::ShiftLeftBytes<4>(bytes, sum));
    sum = hn::Add(sum, hn::ShiftLeftBytes<8>(bytes, sum));
    hn::StoreU(hn::Add(sum, carry), bytes, row + at);
    carry = hn::Add(carry, hn::BitCast(bytes, hn::Broadcast<7>(hn::BitCast(pixels, sum))));
  }
  for (at = std::max(at, kPixelBytes); at < size; ++at) row[at] += row[at - kPixelBytes];
}

int paeth(int left, int above, int corner) {
  const int from_left = std::abs(above - corner);
  const int from_above = std::abs(left - corner);
  const int from_corner = std::abs(left + above - 2 * corner);
  const int other = from_above <= from_corner ? above : corner;
  return from_left <= std::min(from_above, from_corner) ? left : other;
}

template <class Predict>
void undo_prediction(std::uint8_t* row, const std::uint8_t* above, std::size_t size, Predict predict) {
  std::uint8_t high = 0, low = 0, corner_high = 0, corner_low = 0;
  for (std::size_t at = 0; at < size; at += kPixelBytes) {
    const std::uint8_t above_high = above[at], above_low = above[at + 1];
    row[at] = high = row[at] + predict(high, above_high, std::exchange(corner_high, above_high));
    row[at + 1] = low = row[at + 1] + predict(low, above_low, std::exchange(corner_low, above_low));
  }
}

bool undo_filter(std::uint8_t filter, std::uint8_t* row, const std::uint8_t* above, std::size_t size) {
  if (filter == kSub) undo_sub(row, size);
  if (filter == kUp) undo_prediction(row, above, size, [](int, int up, int) { return up; });
  if (filter == kAverage) undo_prediction(row, above, size, [](int left, int up, int) { return (left + up) / 2; });
  if (filter == kPaeth) undo_prediction(row, above, size, [](int a, int b, int c) { return paeth(a, b, c); });
  return filter <= kPaeth;
}

void store_native(const std::uint8_t* row, std::uint16_t* values, std::size_t count) {
  const hn::Full128<std::uint8_t> bytes;
  const hn::Full128<std::uint16_t> pixels;
  std::size_t at = 0;
  for (; at + 8 <= count; at += 8) {
    hn::StoreU(hn::ReverseLaneBytes(hn::BitCast(pixels, hn::LoadU(bytes, row + 2 * at))), pixels, values + at);
  }
  for (; at < count; ++at) values[at] = row[2 * at] << 8 | row[2 * at + 1];
}

std::string chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian_bytes(data.size()) + body + big_endian_bytes(libdeflate_crc32(0, body.data(), body.size()));
}

}  // namespace

DepthImage read_depth_png(const fs::path& file) {
  const std::string bytes = read_file(file, kMaxFileBytes);
  const Chunks chunks = split_chunks(bytes, file);
  DepthImage image = empty_image(chunks.header, file);

  // Each row starts with its filter's number. The filters see a row of zeros above the first.
  const std::size_t stride = 1 + kPixelBytes * image.width;
  const auto rows = std::make_unique_for_overwrite<std::uint8_t[]>(stride * (image.height + 1));
  std::memset(rows.get(), 0, stride);
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  if (libdeflate_zlib_decompress(inflater.get(), chunks.compressed.data(), chunks.compressed.size(),
                                 rows.get() + stride, stride * image.height, nullptr) != LIBDEFLATE_SUCCESS) {
    throw damaged(file, "is damaged: its pixels do not unpack");
  }
  for (int y = 0; y < image.height; ++y) {
    std::uint8_t* row = rows.get() + stride * (y + 1) + 1;
    if (!undo_filter(row[-1], row, row - stride, stride - 1)) throw damaged(file, "is damaged: unknown row filter");
    store_native(row, image.values.data() + y * image.width, image.width);
  }
  return image;
}

void write_depth_png(const fs::path& file, const DepthImage& image) {
  std::string rows;
  for (std::size_t at = 0; at < image.values.size(); ++at) {
    const bool starts_row = at % image.width == 0;
    if (starts_row) rows += char(kSub);
    const std::uint16_t left = starts_row ? 0 : image.values[at - 1];
    rows += char((image.values[at] >> 8) - (left >> 8));
    rows += char(image.values[at] - left);
  }
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  std::string packed(libdeflate_zlib_compress_bound(deflater.get(), rows.size()), '\0');
  packed.resize(libdeflate_zlib_compress(deflater.get(), rows.data(), rows.size(), packed.data(), packed.size()));
  const std::string header =
      big_endian_bytes(image.width) + big_endian_bytes(image.height) + std::string{16, 0, 0, 0, 0};
  write_file_atomically(file,
                        std::string(kSignature) + chunk("IHDR", header) + chunk("IDAT", packed) + chunk("IEND", ""));
}

}  // namespace rigfit
