#include "core/io/unsolved.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/io/digest.h"
#include "core/io/fields.h"
#include "core/io/files.h"
#include "core/io/result_folder.h"

namespace rigfit {
namespace fs = std::filesystem;
namespace {

constexpr const char* kFolder = ".unsolved";

fs::path note_file(const fs::path& out, const std::string& input) {
  return out / kFolder / fmt::format("{:016x}", digest_of_bytes(input));
}

std::optional<Unsolved> read_note(const fs::path& file) {
  const std::vector<std::string> fields = read_fields(file);
  if (fields.size() < 4) return std::nullopt;
  return Unsolved{fields[0], fields[1] == "scene", fields[2], fields[3]};
}

}  // namespace

void note_unsolved(const fs::path& out, const Unsolved& unsolved) {
  if (const auto old = find_unsolved(out, unsolved.input); old && old->error == unsolved.error) return;
  remove_dataset_page(out);
  try_to_write_record(
      note_file(out, unsolved.input),
      join_fields({unsolved.input, unsolved.is_scene ? "scene" : "session", unsolved.cause, unsolved.error}));
}

void clear_unsolved(const fs::path& out, const std::string& input) {
  if (std::error_code error; fs::remove(note_file(out, input), error)) remove_dataset_page(out);
}

bool keeps_unsolved(const fs::path& out) {
  std::error_code error;
  return fs::is_directory(out / kFolder, error);
}

std::optional<Unsolved> find_unsolved(const fs::path& out, const std::string& input) {
  const std::optional<Unsolved> note = read_note(note_file(out, input));
  return note && note->input == input ? note : std::nullopt;
}

std::vector<Unsolved> list_unsolved(const fs::path& out) {
  std::vector<Unsolved> notes;
  if (!keeps_unsolved(out)) return notes;
  for (const fs::path& file : list_folder(out / kFolder)) {
    if (const std::optional<Unsolved> note = read_note(file)) notes.push_back(*note);
  }
  std::ranges::sort(notes, {}, &Unsolved::input);
  return notes;
}

}  // namespace rigfit
