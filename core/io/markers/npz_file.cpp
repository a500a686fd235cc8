#include "core/io/markers/npz_file.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <bit>
#include <list>
#include <memory>
#include <optional>

#include "core/base/error.h"
#include "core/io/read_faults.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxEntryBytes = 4096;

template <class Number>
std::vector<double> numbers_in(std::string_view data, bool big_endian) {
  std::vector<double> numbers;
  for (; data.size() >= sizeof(Number); data.remove_prefix(sizeof(Number))) {
    std::array<char, sizeof(Number)> bytes{};
    data.copy(bytes.data(), bytes.size());
    if (big_endian) std::ranges::reverse(bytes);
    numbers.push_back(double(std::bit_cast<Number>(bytes)));
  }
  return numbers;
}

// The header is a Python dictionary that ends in a newline, such as {'descr': '<f8', 'fortran_order': False, ...}.
std::optional<std::vector<double>> parse_npy(std::string_view bytes) {
  const std::size_t start = bytes.find("{'");
  const std::size_t end = bytes.find('\n', start);
  if (!bytes.starts_with(kMagic) || end == bytes.npos) return std::nullopt;
  const auto says = [header = bytes.substr(start, end - start)](std::string_view words) {
    return header.find(words) != header.npos;
  };
  const std::string_view data = bytes.substr(end + 1);
  const bool big_endian = says("'>");
  std::vector<double> numbers;
  if (says("f8'")) numbers = numbers_in<double>(data, big_endian);
  if (says("f4'")) numbers = numbers_in<float>(data, big_endian);
  if (says("i8'")) numbers = numbers_in<std::int64_t>(data, big_endian);
  if (says("i4'")) numbers = numbers_in<std::int32_t>(data, big_endian);
  if (numbers.empty()) return std::nullopt;
  if (says("'fortran_order': True") && numbers.size() == 9) {
    for (const auto& [a, b] : {std::pair(1, 3), {2, 6}, {5, 7}}) std::swap(numbers[a], numbers[b]);
  }
  return numbers;
}

std::string npy_of(const std::vector<double>& numbers) {
  constexpr std::size_t kHeaderBytes = 118;  // the data starts at a multiple of 64
  const std::size_t rows = numbers.size() == 9 ? 3 : 1;
  const std::string header =
      fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, {}), }}", rows, numbers.size() / rows);
  return std::string(kMagic) + std::string{1, 0, kHeaderBytes, 0} + fmt::format("{:{}}\n", header, kHeaderBytes - 1) +
         std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double));
}

}  // namespace

SmallArrays read_small_npz(const fs::path& file) {
  errno = 0;
  const auto damaged = [&] {
    rethrow_system_refusal(file);
    return InputError(file, "is not a readable .npz archive", "Save it again with numpy.savez");
  };
  const Archive archive(zip_open(file.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) throw damaged();
  SmallArrays arrays;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(zip_fopen_index(archive.get(), index, 0),
                                                                   zip_fclose);
    std::string bytes(kMaxEntryBytes, '\0');
    const zip_int64_t size = entry ? zip_fread(entry.get(), bytes.data(), bytes.size()) : -1;
    if (size == kMaxEntryBytes) continue;
    if (size < 0 || zip_fread(entry.get(), &bytes.back(), 1) != 0) throw damaged();  // the end checks the checksum
    if (const auto numbers = parse_npy(bytes.substr(0, size)))
      arrays[fs::path(zip_get_name(archive.get(), index, 0)).stem()] = *numbers;
  }
  return arrays;
}

void write_small_npz(const fs::path& file, const SmallArrays& arrays) {
  Archive archive(zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  std::list<std::string> contents;  // libzip reads them when it closes
  bool written = archive != nullptr;
  for (const auto& [name, numbers] : arrays) {
    const std::string& content = contents.emplace_back(npy_of(numbers));
    written = written && zip_file_add(archive.get(), (name + ".npy").c_str(),
                                      zip_source_buffer(archive.get(), content.data(), content.size(), 0), 0) >= 0;
  }
  if (!written || zip_close(archive.get()) != 0) {
    throw std::runtime_error(file.string() + ": cannot be written. Check the folder's permissions and free space.");
  }
  std::ignore = archive.release();
}

}  // namespace rigfit::markers
