// usage: add_dataset FILE NAME ROWS COLUMNS ROWS_OF_A_CHUNK [PACKED]
// Puts a dataset of zeros, which take no room, into an HDF5 file, in place of any of that name.
// The file PACKED, if given, becomes its first chunk as it is.
#include <hdf5.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

int main(int count, char** words) {
  if (count != 6 && count != 7) return 2;
  const auto number = [&](int index) -> hsize_t { return std::strtoull(words[index], nullptr, 10); };
  const std::array shape{number(3), number(4)};
  const std::array chunk{number(5), number(4)};
  const std::array<hsize_t, 2> largest{H5S_UNLIMITED, number(4)};
  const hid_t file = H5Fopen(words[1], H5F_ACC_RDWR, H5P_DEFAULT);
  if (H5Lexists(file, words[2], H5P_DEFAULT) > 0) H5Ldelete(file, words[2], H5P_DEFAULT);
  const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(properties, 2, chunk.data());
  H5Pset_deflate(properties, 1);
  const hid_t space = H5Screate_simple(2, shape.data(), largest.data());
  const hid_t dataset = H5Dcreate2(file, words[2], H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, properties, H5P_DEFAULT);
  if (count == 7) {
    std::ifstream input(words[6], std::ios::binary);
    const std::string packed(std::istreambuf_iterator<char>(input), {});
    if (H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, std::array<hsize_t, 2>{}.data(), packed.size(), packed.data()) < 0)
      return 1;
  }
  return H5Dclose(dataset) < 0 || H5Fclose(file) < 0;
}
