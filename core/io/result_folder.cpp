#include "core/io/result_folder.h"

#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>

#include "core/io/files.h"

namespace rigfit {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kMaxNameBytes = 200;
constexpr std::size_t kMaxPathBytes = 1 << 20;

std::string safe_name(std::string name) {
  const auto unsafe = [](unsigned char letter) { return letter < ' ' || letter == '/' || letter == '\\'; };
  std::ranges::replace_if(name, unsafe, '_');
  const bool is_a_summary = name == "summary.json" || name == "summary.csv";  // which nightly writes beside results
  if (name.empty() || name.starts_with('.') || is_a_summary) name.insert(0, "_");
  std::size_t length = std::min(name.size(), kMaxNameBytes);
  while (length > 1 && (name[length] & 0xC0) == 0x80) --length;  // not inside a UTF-8 character
  return name.substr(0, length);
}

fs::path owner_file(const fs::path& folder) { return folder / ".input"; }

bool owned_by(const fs::path& folder, const std::string& owner) { return input_of_result(folder) == owner; }

bool claim(const fs::path& folder, const std::string& owner) {
  // Inputs are never written to, though one may lie in the output folder under its result's name.
  if (std::error_code error; fs::equivalent(folder, owner, error)) return false;
  std::error_code error;
  const bool is_free = !fs::exists(owner_file(folder), error);
  return (is_free && create_file_atomically(owner_file(folder), owner)) || owned_by(folder, owner);
}

}  // namespace

std::string input_of_result(const fs::path& folder) {
  std::error_code error;
  return fs::exists(owner_file(folder), error) ? read_file(owner_file(folder), kMaxPathBytes) : "";
}

fs::path claim_result_folder(const fs::path& out, const std::string& name, const fs::path& input) {
  const std::string owner = fs::canonical(input);
  const auto hashed = [&](std::uint32_t attempt) {
    return out / fmt::format("{}-{:08x}", safe_name(name), libdeflate_crc32(attempt, owner.data(), owner.size()));
  };
  if (owned_by(hashed(0), owner)) return hashed(0);  // it keeps this name even after the plain one is freed
  fs::path folder = out / safe_name(name);
  for (std::uint32_t attempt = 0; !claim(folder, owner); ++attempt) folder = hashed(attempt);
  return folder;
}

}  // namespace rigfit
