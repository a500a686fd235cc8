#pragma once

#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace rigfit {

// A dataset with its dimensions after the first flattened.
struct Table {
  std::size_t columns = 1;
  std::vector<double> values;

  std::size_t rows() const { return values.size() / columns; }
  const double* row(std::size_t index) const { return values.data() + index * columns; }
};

// An open HDF5 file. The library is not thread-safe, so a second thread waits until the first has closed its file.
class Hdf5File {
 public:
  enum class Access { read, create };

  explicit Hdf5File(std::filesystem::path file, Access access = Access::read);
  ~Hdf5File();

  const std::filesystem::path& path() const { return path_; }

  // Throws InputError if the way to it is damaged, or leads to another file.
  bool has(const std::string& name) const;
  std::vector<std::string> names_in(const std::string& group) const;

  // An attribute of the file that is one whole number or one string; empty if there is no such.
  std::string label(const std::string& name) const;

  // Throws InputError unless the dataset is there, with at least one row, this many columns and only finite numbers.
  Table read(const std::string& name, std::size_t columns,
             std::size_t max_rows = std::numeric_limits<std::size_t>::max()) const;

  // Whether all of a dataset that is there has been written. The rest reads as zeros.
  bool is_written(const std::string& name) const;

  // Throws InputError unless the dataset is there.
  std::vector<std::size_t> shape(const std::string& name) const;

  // One of the equal parts of `count` values that a dataset has along its first axis that is longer than 1.
  struct Slice {
    std::vector<float> values;
    bool were_integers = false;
  };
  Slice read_slice(const std::string& name, std::size_t index, std::size_t count) const;

  void write(const std::string& name, const Table& table);
  void write_integers(const std::string& name, const std::vector<std::int64_t>& values);
  void flush();  // throws where closing the file would fail in silence

 private:
  struct Handle;
  std::filesystem::path path_;
  std::unique_ptr<Handle> handle_;
};

}  // namespace rigfit
