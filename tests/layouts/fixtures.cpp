#include "tests/layouts/fixtures.h"

#include <zip.h>

#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "core/io/files.h"
#include "core/io/streams/depth_png.h"
#include "tests/support/program.h"

namespace rigfit::test {

namespace fs = std::filesystem;

std::string npy_bytes(const std::string& type, const std::string& shape, const std::string& data, bool fortran) {
  std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': (" + shape + "), }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\n" + data;
}

void write_zip(const fs::path& file, const std::map<std::string, std::string>& entries, bool compressed) {
  fs::create_directories(file.parent_path());
  zip_t* archive = zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [name, content] : entries) {
    const zip_int64_t index =
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
    zip_set_file_compression(archive, index, compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE, compressed ? 1 : 0);
  }
  REQUIRE(zip_close(archive) == 0);
}

nlohmann::json json_in(const fs::path& file) { return nlohmann::json::parse(content_of(file)); }

DatasetEpisode::DatasetEpisode() {
  REQUIRE(run_rigfit({"simulate", "session", path, "--seed", "4", "--width", "320", "--every", "27"}).status == 0);
  for (const fs::path& camera : list_folder(path / "depth")) {
    for (const fs::path& file : list_folder(camera))
      depth[camera.filename()][std::stoi(file.stem())] = read_depth_png(file);
  }
}

void DatasetEpisode::store(const std::function<void(const std::string& serial, const Frames& frames)>& write) const {
  fs::remove_all(path / "depth");
  fs::remove_all(path / "foundation_stereo");
  for (const auto& [serial, frames] : depth) write(serial, frames);
}

}  // namespace rigfit::test
