#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "core/depth/session.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {

// A .npy file as NumPy's format description has it.
std::string npy_bytes(const std::string& type, const std::string& shape, const std::string& data, bool fortran = false);

template <class Number>
std::string raw_bytes(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

void write_zip(const std::filesystem::path& file, const std::map<std::string, std::string>& entries, bool compressed);

nlohmann::json json_in(const std::filesystem::path& file);

// A simulated episode under the dataset's path, with a copy of its depth in memory.
struct DatasetEpisode {
  static constexpr const char* kRelativePath = "LAB/success/2023-11-07/Tue_Nov__7_14:55:32_2023";
  static constexpr const char* kUuid = "simulated+typical+4";
  using Frames = std::map<int, DepthImage>;

  DatasetEpisode();

  // Deletes all depth, and has `write` store each camera's anew.
  void store(const std::function<void(const std::string& serial, const Frames& frames)>& write) const;

  ScratchFolder folder;
  std::filesystem::path path = folder / kRelativePath;
  std::map<std::string, Frames> depth;  // by serial
};

}  // namespace rigfit::test
