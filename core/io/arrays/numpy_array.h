#pragma once

#include <vector>

#include "core/io/arrays/bytes.h"
#include "core/io/arrays/npy_header.h"

namespace rigfit {

// An array in a .npy file or a .npz archive. Its elements stay in the file until they are asked for.
class NumpyArray {
 public:
  // Throws InputError unless there is a header, and as much data as it promises.
  NumpyArray(std::shared_ptr<const Bytes> bytes, std::filesystem::path file);

  const NpyHeader& header() const { return header_; }
  const std::filesystem::path& file() const { return file_; }

  // Whether its elements are integers or floating-point numbers. Only those can be read.
  bool has_numbers() const { return element_bytes_ > 0; }

  // `count` elements in the file's order, `step` apart. Number is float or double, or std::uint16_t for the type u2.
  template <class Number>
  std::vector<Number> read(std::size_t first, std::size_t count, std::size_t step = 1) const;

 private:
  void gather(std::size_t first, std::size_t count, std::size_t step, char* elements) const;

  std::shared_ptr<const Bytes> bytes_;
  std::filesystem::path file_;
  NpyHeader header_;
  std::size_t element_bytes_ = 0;
};

// The arrays of a .npz archive by name, or the one of a .npy file, whose name is empty.
std::map<std::string, NumpyArray> open_numpy_file(const std::filesystem::path& file);

// Turns the elements of a matrix from Fortran's order into C's.
template <class Number>
std::vector<Number> row_by_row(const std::vector<Number>& by_columns, std::size_t rows) {
  std::vector<Number> by_rows(by_columns.size());
  for (std::size_t row = 0, to = 0; row < rows; ++row) {
    for (std::size_t from = row; from < by_columns.size(); from += rows) by_rows[to++] = by_columns[from];
  }
  return by_rows;
}

}  // namespace rigfit
