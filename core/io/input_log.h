#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>

namespace rigfit {

// What tells that a file or folder has changed. All zeros if it is absent.
struct FileStamp {
  std::int64_t size = 0;
  std::int64_t nanoseconds = 0;
  std::int64_t mode = 0;
  std::int64_t touched = 0;  // the status time: no edit can keep it, but a chown or a new link changes it too

  bool operator==(const FileStamp&) const = default;
};

FileStamp stamp_of(const std::filesystem::path& path);

// Every file and folder that a job read or looked for, as it was just before. A job is worth running again only once
// one of them has changed.
class InputLog {
 public:
  // While it lives, the readers on this thread report to the log, which may be null.
  class Scope {
   public:
    explicit Scope(InputLog* log);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    InputLog* outer_;
  };

  // For a reader to hand to the threads that it starts.
  static InputLog* current();

  void add(const std::filesystem::path& path);
  const std::map<std::string, FileStamp>& stamps() const { return stamps_; }

 private:
  std::mutex mutex_;
  std::map<std::string, FileStamp> stamps_;
};

// read_file, list_folder and find_entry call this. So must a reader that opens a file, or tests for one, itself.
void note_input(const std::filesystem::path& path);

}  // namespace rigfit
