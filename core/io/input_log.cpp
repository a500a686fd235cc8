#include "core/io/input_log.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <utility>

#include "core/io/stamp_at.h"

namespace rigfit {
namespace {

thread_local InputLog* current_log = nullptr;

}  // namespace

FileStamp stamp_at(int folder, const char* name) {
  struct stat info{};
  if (fstatat(folder, name, &info, 0) != 0) return {};
  const auto nanoseconds = [](const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return {info.st_size, nanoseconds(info.st_mtim), info.st_mode, nanoseconds(info.st_ctim)};
}

FileStamp stamp_of(const std::filesystem::path& path) { return stamp_at(AT_FDCWD, path.c_str()); }

InputLog::Scope::Scope(InputLog* log) : outer_(std::exchange(current_log, log)) {}

InputLog::Scope::~Scope() { current_log = outer_; }

InputLog* InputLog::current() { return current_log; }

void InputLog::add(const std::filesystem::path& path) {
  const FileStamp stamp = stamp_of(path);
  const std::scoped_lock lock(mutex_);
  stamps_.emplace(path, stamp);
}

void note_input(const std::filesystem::path& path) {
  if (current_log) current_log->add(path);
}

}  // namespace rigfit
