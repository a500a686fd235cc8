#include "core/io/arrays/bytes.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "core/io/files.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

class FileBytes : public Bytes {
 public:
  explicit FileBytes(const std::filesystem::path& file)
      : file_(file), size_(size_of_input(file)), descriptor_(open(file.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) refuse_unreadable(file_, {errno, std::generic_category()});
  }
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes() override { close(descriptor_); }

  std::uint64_t size() const override { return size_; }

  void read(std::uint64_t offset, std::span<char> part) const override {
    while (!part.empty()) {
      const ssize_t count = pread(descriptor_, part.data(), part.size(), off_t(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) refuse_unreadable(file_, {errno, std::generic_category()});
      if (count == 0)
        throw InputError(file_, "became shorter while it was read", "Try again once it is written", ErrorCode::damaged);
      offset += count;
      part = part.subspan(count);
    }
  }

 private:
  std::filesystem::path file_;
  std::uint64_t size_;
  int descriptor_;
};

}  // namespace

std::shared_ptr<const Bytes> open_bytes(const std::filesystem::path& file) { return std::make_shared<FileBytes>(file); }

}  // namespace rigfit
