#include <hdf5.h>

#include <catch2/catch_test_macros.hpp>

#include "core/io/datasets.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

std::string scene_id_stored_as(hid_t type, const void* value, const char* name = "scene_id") {
  const ScratchFolder folder;
  const hid_t file = H5Fcreate((folder / "trajectory.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t scalar = H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Acreate2(file, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT);
  REQUIRE(H5Awrite(attribute, type, value) >= 0);
  H5Aclose(attribute);
  H5Sclose(scalar);
  H5Fclose(file);
  InputLog files;
  return find_episode({folder.path()}, files).scene_id();
}

TEST_CASE("an episode's scene_id may be a long number, text, or missing") {
  const std::int64_t number = 9'876'543'210;
  CHECK(scene_id_stored_as(H5T_NATIVE_INT64, &number) == "9876543210");
  CHECK(scene_id_stored_as(H5T_NATIVE_INT64, &number, "other").empty());

  const hid_t text_type = H5Tcopy(H5T_C_S1);
  H5Tset_size(text_type, H5T_VARIABLE);
  const std::array text{"kitchen"};
  CHECK(scene_id_stored_as(text_type, static_cast<const void*>(text.data())) == "kitchen");
  H5Tclose(text_type);
}

}  // namespace
}  // namespace rigfit::test
