#pragma once

#include <filesystem>
#include <utility>
#include <vector>

namespace rigfit {

// Files that belong together. Each is written under a hidden name, and none replaces an earlier file until all are on
// the disk, so that a run that fails changes nothing.
class StagedFiles {
 public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();  // removes what was not committed

  // Returns where to write what is to become `file`.
  std::filesystem::path add(const std::filesystem::path& file);

  // Whether a commit would add a file to the folder, or alter one.
  bool would_change(const std::filesystem::path& folder) const;

  // Gives them their names, in the order that they were added. Throws OutputError.
  void commit();

 private:
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> files_;  // the hidden name, and the true one
};

}  // namespace rigfit
