#include <hdf5.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>
#include <numeric>

#include "core/io/hdf5/file.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Setter = std::function<void(hid_t properties)>;

// A file that is written through the library's own interface. Closing it closes all that is open in it.
struct Written {
  Written() {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    file = H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access);
  }

  // 40 frames of 10x10.
  hid_t add(const char* name, const Setter& set, std::array<hsize_t, 3> chunk = {}) const {
    const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    if (chunk[0] > 0) H5Pset_chunk(properties, 3, chunk.data());
    set(properties);
    const hid_t dataset = H5Dcreate2(file, name, H5T_STD_U16BE, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    REQUIRE(dataset >= 0);
    return dataset;
  }

  void label(const char* name, hid_t type, const void* value) const {
    const hid_t attribute = H5Acreate2(file, name, type, H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT);
    if (value) REQUIRE(H5Awrite(attribute, type, value) >= 0);
  }

  Hdf5File closed() const {
    REQUIRE(H5Fclose(file) >= 0);
    return Hdf5File(path);
  }

  ScratchFolder folder;
  std::filesystem::path path = folder / "file.h5";
  hid_t space = H5Screate_simple(3, std::array<hsize_t, 3>{40, 10, 10}.data(), nullptr);
  hid_t file = -1;
};

void gzip(hid_t properties) { H5Pset_deflate(properties, 1); }
void szip(hid_t properties) { H5Pset_szip(properties, H5_SZIP_NN_OPTION_MASK, 8); }

hid_t text_type(std::size_t size, H5T_str_t padding) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, size);
  H5Tset_strpad(type, padding);
  return type;
}

TEST_CASE("HDF5's own filters give the values back, whatever the chunks' shape") {
  const Setter filters = GENERATE(Setter(gzip), Setter(szip), Setter([](hid_t properties) {
                                    H5Pset_shuffle(properties);
                                    gzip(properties);
                                    H5Pset_fletcher32(properties);
                                  }),
                                  Setter([](hid_t properties) {
                                    H5Pset_fletcher32(properties);
                                    gzip(properties);
                                  }));
  std::vector<double> values(4000);
  std::iota(values.begin(), values.end(), 0);
  const Written written;
  H5Dwrite(written.add("depth", filters, {7, 4, 8}), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  const Hdf5File file = written.closed();
  CHECK(file.is_written("depth"));
  CHECK(file.read("depth", 100).values == values);
  CHECK(file.read_slice("depth", 39, 100).values == std::vector<float>(values.end() - 100, values.end()));
}

TEST_CASE("an HDF5 chunk that holds too much is found wherever it lies in a frame") {
  const Written written;
  const std::string gibibyte("\0\0\0\x40 of szip", 12);
  const std::array<hsize_t, 3> corner{14, 8, 8};
  H5Dwrite_chunk(written.add("depth", szip, {7, 4, 8}), H5P_DEFAULT, 0, corner.data(), 12, gibibyte.data());
  const Hdf5File file = written.closed();
  CHECK_FALSE(file.is_written("depth"));
  CHECK(file.read_slice("depth", 13, 100).values == std::vector<float>(100));
  CHECK_THROWS_WITH(file.read_slice("depth", 20, 100), ContainsSubstring("more than it declares"));
}

TEST_CASE("HDF5 datasets that cannot be checked, or lie in other files, are refused") {
  const Written written;
  written.add("lzf", [](hid_t list) { H5Pset_filter(list, 32000, H5Z_FLAG_OPTIONAL, 0, nullptr); }, {1, 10, 10});
  written.add("twice", [](hid_t list) { gzip(list), gzip(list); }, {1, 10, 10});
  written.add("stored", [](hid_t list) { H5Pset_external(list, "other.bin", 0, 8000); });
  written.add("virtual", [&](hid_t list) { H5Pset_virtual(list, written.space, "other.h5", "depth", written.space); });
  H5Lcreate_external("other.h5", "/", written.file, "linked", H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_soft("/linked/depth", written.file, "soft", H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_soft("/nowhere", written.file, "dangling", H5P_DEFAULT, H5P_DEFAULT);
  const Hdf5File file = written.closed();
  CHECK_THROWS_WITH(file.read_slice("lzf", 0, 100), ContainsSubstring("filter 32000") && ContainsSubstring("gzip"));
  CHECK_THROWS_WITH(file.read_slice("twice", 0, 100), ContainsSubstring("filtered again"));
  for (const char* name : {"stored", "virtual", "linked", "linked/depth", "soft"}) {
    CHECK_THROWS_WITH(file.read(name, 100), ContainsSubstring("another file"));
  }
  CHECK_FALSE(file.has("dangling"));
  CHECK_FALSE(file.has("no/such/group"));
}

TEST_CASE("damage to an HDF5 group is not taken for the absence of what it holds") {
  const ScratchFolder folder;
  Hdf5File(folder / "file.h5", Hdf5File::Access::create).write_integers("group/stamps", {1, 2});
  std::string bytes = content_of(folder / "file.h5");
  const std::size_t last_header = bytes.rfind("OHDR");
  bytes[last_header == bytes.npos ? bytes.rfind("SNOD") : bytes.rfind("OHDR", last_header - 1)] = 'X';
  CHECK_THROWS_WITH(Hdf5File(folder.write("file.h5", bytes)).has("group/stamps"), ContainsSubstring("damaged"));
}

TEST_CASE("an HDF5 label is the same however it is stored") {
  const Written written;
  const std::uint64_t large = 18'000'000'000'000'000'001U;
  const double whole = 12;
  written.label("large", H5T_NATIVE_UINT64, &large);
  written.label("float", H5T_NATIVE_DOUBLE, &whole);
  written.label("numpy", text_type(6, H5T_STR_NULLPAD), "12\0\0\0\0");
  written.label("fortran", text_type(6, H5T_STR_SPACEPAD), "12    ");
  written.label("unwritten", text_type(H5T_VARIABLE, H5T_STR_NULLTERM), nullptr);
  const Hdf5File file = written.closed();
  CHECK(file.label("large") == "18000000000000000001");
  for (const char* name : {"float", "numpy", "fortran"}) CHECK(file.label(name) == "12");
  CHECK(file.label("unwritten").empty());
}

}  // namespace
}  // namespace rigfit::test
