#include "core/io/markers/npz_file.h"

#include <fmt/format.h>
#include <zip.h>

#include <list>
#include <memory>

#include "core/io/arrays/numpy_array.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxNumbers = 512;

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
  SmallArrays arrays;
  for (const auto& [name, array] : open_numpy_file(file)) {
    const NpyHeader& header = array.header();
    arrays.try_emplace(name);
    if (!array.has_numbers() || header.count == 0 || header.count > kMaxNumbers) continue;
    const std::vector<double> numbers = array.read<double>(0, header.count);
    arrays[name] = header.fortran_order && header.count == 9 ? row_by_row(numbers, 3) : numbers;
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
