#pragma once

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <vector>

namespace rigfit {

// How a dataset's values lie in its file. The library follows whatever it finds there, at any cost.
class Hdf5Storage {
 public:
  // The dataset must outlive this. Throws InputError if it lies in other files, or in chunks that cannot be unpacked.
  Hdf5Storage(hid_t dataset, std::filesystem::path file, std::string name);

  std::size_t chunk_rows() const { return chunk_.empty() ? 1 : chunk_[0]; }

  // Throws InputError if a read of this block would need too many chunks, or one that is larger than it declares.
  void expect_safe_read(const std::vector<std::size_t>& start, const std::vector<std::size_t>& extent) const;

 private:
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;
  void find_packer(hid_t properties);
  bool overflows(const std::vector<hsize_t>& corner) const;

  hid_t dataset_;
  std::filesystem::path file_;
  std::string name_;
  std::vector<hsize_t> chunk_;  // its sides; none if the dataset is in one piece
  std::size_t chunk_bytes_ = 0;
  H5Z_filter_t packer_ = H5Z_FILTER_NONE;  // gzip or szip
  int packer_place_ = 0;                   // among the filters
};

}  // namespace rigfit
