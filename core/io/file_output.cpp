// The atomic writes of files.h, staged_files.h and streamed_file.h.
#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <set>

#include "core/io/c_stream.h"
#include "core/io/files.h"
#include "core/io/staged_files.h"
#include "core/io/streamed_file.h"
#include "core/io/write_faults.h"

namespace rigfit {
namespace fs = std::filesystem;
namespace {

TextSource in_one_part(std::string_view content) {
  return [content](const TextSink& append) { append(content); };
}

bool sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool synced = fsync(descriptor) == 0 || errno == EINVAL;  // some file systems cannot sync a folder
  close(descriptor);
  return synced;
}

fs::path temporary_in(const fs::path& folder) { return folder / fmt::format(".{:08x}.tmp", std::random_device()()); }

[[noreturn]] void throw_write_fault(const fs::path& file, std::error_code error) {
  // A staged file's hidden name would mean nothing to the user.
  const fs::path named = file.extension() == ".tmp" ? file.parent_path() : file;
  throw OutputError(named, "cannot be written: " + error.message(), "Check the folder's permissions and free space");
}

// Writes a temporary file beside `file`, which `move_into_place` gives its name.
void publish(const fs::path& file, const TextSource& content,
             const std::function<bool(const fs::path&)>& move_into_place) {
  const auto expect = [&](bool succeeded) {
    if (!succeeded) throw_write_fault(file, last_error());
  };
  const fs::path folder = fs::absolute(file).parent_path();
  if (std::error_code error; !fs::create_directories(folder, error) && error) throw_write_fault(file, error);
  StagedFiles leftover;  // never committed, so it removes the temporary file
  const fs::path temporary = leftover.add(file);
  Stream stream(std::fopen(temporary.c_str(), "wbxe"));
  expect(stream != nullptr);
  content(
      [&](std::string_view part) { expect(std::fwrite(part.data(), 1, part.size(), stream.get()) == part.size()); });
  expect(std::fflush(stream.get()) == 0 && fsync(fileno(stream.get())) == 0);
  stream.reset();
  expect(move_into_place(temporary) && sync_folder(folder));
}

}  // namespace

void write_file_atomically(const fs::path& file, std::string_view content) {
  stream_file_atomically(file, in_one_part(content));
}

void stream_file_atomically(const fs::path& file, const TextSource& content) {
  publish(file, content, [&](const fs::path& temporary) { return std::rename(temporary.c_str(), file.c_str()) == 0; });
}

bool create_file_atomically(const fs::path& file, std::string_view content) {
  bool created = false;
  publish(file, in_one_part(content), [&](const fs::path& temporary) {
    // NFS has links but no exclusive rename; FAT and some network shares have it the other way round.
    created = link(temporary.c_str(), file.c_str()) == 0 ||
              renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, file.c_str(), RENAME_NOREPLACE) == 0;
    return created || fs::exists(fs::symlink_status(file));
  });
  return created;
}

StagedFiles::~StagedFiles() {
  for (const auto& [hidden, file] : files_) std::remove(hidden.c_str());
}

fs::path StagedFiles::add(const fs::path& file) {
  return files_.emplace_back(temporary_in(fs::absolute(file).parent_path()), file).first;
}

bool StagedFiles::would_change(const fs::path& folder) const {
  return std::ranges::any_of(files_, [&](const auto& names) {
    const auto& [hidden, file] = names;
    if (file.parent_path() != folder) return false;
    const std::size_t size = fs::file_size(hidden);
    std::error_code error;
    return fs::file_size(file, error) != size || read_file(file, size) != read_file(hidden, size);
  });
}

void StagedFiles::commit() {
  std::set<fs::path> folders;
  for (const auto& [hidden, file] : files_) {
    if (std::rename(hidden.c_str(), file.c_str()) != 0) throw_write_fault(file, last_error());
    folders.insert(hidden.parent_path());
  }
  files_.clear();
  for (const fs::path& folder : folders) {
    if (!sync_folder(folder)) throw_write_fault(folder, last_error());
  }
}

void remove_unfinished_files(const fs::path& folder, fs::file_time_type before) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const bool temporary = fnmatch(".????????.tmp", entry.path().filename().c_str(), 0) == 0;
    if (temporary && entry.last_write_time(error) < before) fs::remove(entry, error);
  }
}

}  // namespace rigfit
