#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// An output folder's notes of the inputs whose last run in the queue or in nightly has failed. Any run that writes the
// input's result clears its note. Inputs are named without symbolic links, as a result's folder names them.
namespace rigfit {

struct Unsolved {
  std::string input;
  bool is_scene = false;
  std::string cause;  // the error's code
  std::string error;
};

// Does nothing where the folder cannot be written.
void note_unsolved(const std::filesystem::path& out, const Unsolved& unsolved);
void clear_unsolved(const std::filesystem::path& out, const std::string& input);

// Whether the folder has ever had a note.
bool keeps_unsolved(const std::filesystem::path& out);

std::optional<Unsolved> find_unsolved(const std::filesystem::path& out, const std::string& input);
std::vector<Unsolved> list_unsolved(const std::filesystem::path& out);

}  // namespace rigfit
