#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <unordered_map>

#include "core/io/input_log.h"
#include "core/io/json_input.h"

namespace rigfit {

// A JSON object with a member for each episode of a dataset. A job needs one member of tens of thousands, so a large
// file is only skimmed for where they lie, and just those that are asked for are parsed. Thread-safe.
class KeyedJson {
 public:
  explicit KeyedJson(std::filesystem::path file);

  // An object with the member of this key, if the file has one. It may have other members.
  JsonInput part_with_key(const std::string& key) const;

  // The same for the members that are, or directly hold, a path whose last name is this one but for `:` and `_`.
  JsonInput part_with_path(const std::string& last_name) const;

  // The same for the members that directly hold this key: all, or `most` that are spread over the file.
  JsonInput part_holding_key(const std::string& key, int most) const;

  // Where the members lie, and the hashes of their keys and paths.
  struct Index {
    std::vector<std::uint64_t> starts;  // of each member, and then of the object's closing brace
    std::vector<std::pair<std::size_t, std::size_t>> member_of_hash;
    std::unordered_map<std::size_t, std::vector<int>> members_holding;  // by the hash of a key of theirs
  };

 private:
  JsonInput part_with(std::size_t hash) const;
  JsonInput part_of(const std::vector<int>& members) const;

  std::filesystem::path file_;
  std::optional<JsonInput> whole_;  // of a small file, or one that skimming cannot follow
  Index index_;
};

// Keeps the indexes of large files for as long as those are unchanged. Thread-safe.
class JsonCache {
 public:
  std::shared_ptr<const KeyedJson> open(const std::filesystem::path& file);

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, std::pair<FileStamp, std::shared_ptr<const KeyedJson>>> kept_;
};

// Copies of DROID that have been on Windows have underscores for the colons in their paths.
std::string without_colons(std::string path);

}  // namespace rigfit
