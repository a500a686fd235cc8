#include "core/io/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <functional>
#include <memory>
#include <random>
#include <set>
#include <system_error>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/input_log.h"
#include "core/io/read_faults.h"
#include "core/io/staged_files.h"
#include "core/io/stray_files.h"
#include "core/io/write_faults.h"

namespace rigfit {
namespace fs = std::filesystem;
namespace {

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

std::error_code last_error() { return {errno, std::generic_category()}; }

bool write_and_sync(const fs::path& file, std::string_view content) {
  const Stream stream(std::fopen(file.c_str(), "wbxe"));
  return stream && std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
         std::fflush(stream.get()) == 0 && fsync(fileno(stream.get())) == 0;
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
  throw OutputError(fmt::format("{}: cannot be written: {}. Check the folder's permissions and free space.",
                                named.string(), error.message()));
}

// Writes a temporary file beside `file`, which `move_into_place` gives its name.
void publish(const fs::path& file, std::string_view content,
             const std::function<bool(const fs::path&)>& move_into_place) {
  const fs::path folder = fs::absolute(file).parent_path();
  const fs::path temporary = temporary_in(folder);
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && !(write_and_sync(temporary, content) && move_into_place(temporary) && sync_folder(folder))) {
    error = last_error();
  }
  std::remove(temporary.c_str());
  if (error) throw_write_fault(file, error);
}

}  // namespace

void refuse_unreadable(const fs::path& file, const std::error_code& error) {
  throw_read_fault(file, "cannot be read", error, "Check the path, and that it is a readable file");
}

std::size_t size_of_input(const fs::path& file) {
  note_input(file);
  std::error_code error;
  const std::size_t size = fs::file_size(file, error);
  if (error) refuse_unreadable(file, error);
  return size;
}

bool input_exists(const fs::path& path) {
  note_input(path);
  std::error_code error;
  return fs::exists(path, error);
}

bool is_input_folder(const fs::path& path) {
  note_input(path);
  std::error_code error;
  return fs::is_directory(path, error);
}

std::string read_file(const fs::path& file, std::size_t max_bytes) {
  const std::size_t size = size_of_input(file);
  if (size > max_bytes) {
    throw InputError(file, fmt::format("is larger than the limit of {} MiB", max_bytes >> 20),
                     "Check that it is the right file");
  }
  const Stream stream(std::fopen(file.c_str(), "rbe"));
  if (!stream) refuse_unreadable(file, last_error());
  std::string content(size, '\0');
  content.resize(std::fread(content.data(), 1, size, stream.get()));
  if (std::ferror(stream.get())) refuse_unreadable(file, last_error());
  return content;
}

void write_file_atomically(const fs::path& file, std::string_view content) {
  publish(file, content, [&](const fs::path& temporary) { return std::rename(temporary.c_str(), file.c_str()) == 0; });
}

bool create_file_atomically(const fs::path& file, std::string_view content) {
  bool created = false;
  publish(file, content, [&](const fs::path& temporary) {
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

std::vector<fs::path> list_folder(const fs::path& folder) {
  note_input(folder);
  std::error_code error;
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!is_stray(entry.path().filename())) entries.push_back(entry.path());
  }
  if (error) throw_read_fault(folder, "cannot be listed", error, "Give the path of a readable folder");
  std::ranges::sort(entries);
  return entries;
}

std::optional<fs::path> find_entry(const fs::path& folder, const std::string& name) {
  note_input(folder);
  if (std::error_code error; fs::exists(folder / name, error)) return folder / name;
  for (const fs::path& entry : list_folder(folder)) {
    if (lower_case(entry.filename()) == lower_case(name)) return entry;
  }
  return std::nullopt;
}

std::string extension_of(const fs::path& file) { return lower_case(file.extension()); }

std::vector<fs::path> folders_above(const fs::path& folder) {
  std::vector<fs::path> folders;
  for (fs::path above = (fs::absolute(folder) / "").lexically_normal().parent_path(); above.has_relative_path();) {
    folders.push_back(above = above.parent_path());
  }
  return folders;
}

std::string folder_name(const fs::path& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
}

}  // namespace rigfit
