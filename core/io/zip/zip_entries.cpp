// libzip finds an archive's entries. It would unpack one from its start for every step back, and a stack of depth
// frames is read out of order, so the unpacking is done here, with places to resume from.
#include <zip.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "core/io/arrays/bytes.h"
#include "core/io/deflate.h"
#include "core/io/files.h"
#include "core/io/read_faults.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr zip_int64_t kMaxEntries = 1024;
constexpr std::uint64_t kMaxEntryGibibytes = 64;
constexpr std::uint64_t kMaxExpansion = 1032;  // deflate can do no better
constexpr std::uint64_t kPieceBytes = 1 << 16;
constexpr std::uint64_t kMaxBookmarks = 256;  // of 40 kB each
constexpr std::uint64_t kMinBookmarkGap = 1 << 20;
constexpr std::uint64_t kNearlyAll = 4096;  // a read that leaves out no more than this takes the whole entry

struct Archive {
  [[noreturn]] void refuse(const std::string& cause) const {
    if (errno == ENOMEM) errno = 0;  // libzip leaves this behind for some damaged lengths
    rethrow_system_refusal(file);
    throw InputError(file, "is not a readable ZIP archive: " + cause, "Copy or save it again", ErrorCode::damaged);
  }

  fs::path file;
  std::unique_ptr<zip_t, decltype(&zip_discard)> handle{nullptr, zip_discard};
  std::mutex mutex;
};

// A place in a deflate stream.
struct Inflater {
  Inflater() {
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater& other) : checksum(other.checksum) {
    if (inflateCopy(&stream, const_cast<z_stream*>(&other.stream)) != Z_OK) throw std::bad_alloc();
    stream.avail_in = 0;
  }
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream); }

  z_stream stream{};
  std::uint32_t checksum = 0;  // of all that came out
};

class Entry : public Bytes {
 public:
  Entry(std::shared_ptr<Archive> archive, const zip_stat_t& facts) : archive_(std::move(archive)), facts_(facts) {}

  std::uint64_t size() const override { return facts_.size; }

  void read(std::uint64_t offset, std::span<char> part) const override {
    if (part.empty()) return;
    const std::scoped_lock lock(archive_->mutex);
    errno = 0;
    if (part.size() + kNearlyAll >= size()) {
      read_whole().copy(part.data(), part.size(), offset);
    } else if (facts_.comp_method == ZIP_CM_STORE) {
      read_packed(offset, part);
    } else {
      go_to(offset);
      unpack(part);
    }
  }

 private:
  void read_packed(std::uint64_t offset, std::span<char> part) const {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
        zip_fopen_index(archive_->handle.get(), facts_.index, ZIP_FL_COMPRESSED), zip_fclose);
    if (!entry || zip_fseek(entry.get(), zip_int64_t(offset), SEEK_SET) != 0 ||
        zip_fread(entry.get(), part.data(), part.size()) != zip_int64_t(part.size())) {
      archive_->refuse("an entry is damaged or cut short");
    }
  }

  void expect_checksum(std::uint32_t checksum) const {
    if (checksum != facts_.crc) archive_->refuse("a checksum does not match");
  }

  std::string read_whole() const {
    std::string content(facts_.comp_size, '\0');
    read_packed(0, content);
    if (facts_.comp_method == ZIP_CM_DEFLATE) {
      const std::string packed = std::exchange(content, std::string(size(), '\0'));
      if (unpack_whole(libdeflate_deflate_decompress, packed, content.data(), size()) != LIBDEFLATE_SUCCESS) {
        archive_->refuse("an entry does not unpack");
      }
    }
    expect_checksum(libdeflate_crc32(0, content.data(), content.size()));
    return content;
  }

  std::uint64_t bookmark_gap() const { return std::max(kMinBookmarkGap, size() / kMaxBookmarks); }

  void go_to(std::uint64_t offset) const {
    if (bookmarks_.empty()) bookmarks_.emplace_back();
    const Inflater& before = bookmarks_[std::min<std::size_t>(offset / bookmark_gap(), bookmarks_.size() - 1)];
    if (!place_ || place_->stream.total_out > offset || place_->stream.total_out < before.stream.total_out) {
      place_.emplace(before);
    }
    std::vector<char> skipped(std::min(kPieceBytes, offset - place_->stream.total_out));
    while (const std::uint64_t left = offset - place_->stream.total_out) {
      unpack(std::span(skipped).first(std::min(left, skipped.size())));
    }
  }

  void unpack(std::span<char> part) const {
    z_stream& stream = place_->stream;
    while (!part.empty()) {
      if (stream.avail_in == 0) {
        packed_.resize(std::min(kPieceBytes, facts_.comp_size - stream.total_in));
        if (!packed_.empty()) read_packed(stream.total_in, packed_);
        stream.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream.avail_in = uInt(packed_.size());
      }
      const std::uint64_t next_bookmark = bookmarks_.size() * bookmark_gap();
      const std::size_t room = std::min({part.size(), next_bookmark - stream.total_out, kMinBookmarkGap});
      stream.next_out = reinterpret_cast<Bytef*>(part.data());
      stream.avail_out = uInt(room);
      const int status = inflate(&stream, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && (status != Z_STREAM_END || stream.total_out != size())) {
        archive_->refuse("an entry does not unpack");
      }
      const std::size_t count = room - stream.avail_out;
      place_->checksum = libdeflate_crc32(place_->checksum, part.data(), count);
      part = part.subspan(count);
      if (stream.total_out == next_bookmark) bookmarks_.push_back(*place_);
    }
    if (stream.total_out == size()) expect_checksum(place_->checksum);
  }

  std::shared_ptr<Archive> archive_;
  zip_stat_t facts_;
  mutable std::optional<Inflater> place_;
  mutable std::deque<Inflater> bookmarks_;  // one for each gap that has been passed
  mutable std::string packed_;              // the piece that place_ is in
};

bool sizes_agree(const zip_stat_t& facts, std::uint64_t file_size) {
  if (facts.comp_size > file_size) return false;
  if (facts.comp_method == ZIP_CM_STORE) return facts.comp_size == facts.size;
  return facts.size / kMaxExpansion <= facts.comp_size && facts.comp_size / 2 <= facts.size + kPieceBytes;
}

std::map<std::string, std::shared_ptr<const Bytes>> entries_of(const fs::path& file) {
  const std::uint64_t file_size = size_of_input(file);
  const auto archive = std::make_shared<Archive>(file);
  errno = 0;
  archive->handle.reset(zip_open(file.c_str(), ZIP_RDONLY, nullptr));
  if (!archive->handle) archive->refuse("it is truncated, unreadable or no ZIP file");
  const zip_int64_t count = zip_get_num_entries(archive->handle.get(), 0);
  if (count > kMaxEntries) archive->refuse("it has more than the limit of " + std::to_string(kMaxEntries) + " entries");
  std::map<std::string, std::shared_ptr<const Bytes>> entries;
  for (zip_int64_t index = 0; index < count; ++index) {
    zip_stat_t facts;
    if (zip_stat_index(archive->handle.get(), index, 0, &facts) != 0) archive->refuse("its list of entries is damaged");
    if (facts.encryption_method != ZIP_EM_NONE ||
        (facts.comp_method != ZIP_CM_STORE && facts.comp_method != ZIP_CM_DEFLATE)) {
      archive->refuse("an entry is encrypted, or packed with another method than deflate");
    }
    if (facts.size > kMaxEntryGibibytes << 30) {
      throw InputError(file, "unpacks to more than the limit of " + std::to_string(kMaxEntryGibibytes) + " GiB",
                       "Save fewer frames, or a file for each", ErrorCode::over_limit);
    }
    if (!sizes_agree(facts, file_size)) archive->refuse("an entry's sizes cannot be right");
    entries[facts.name] = std::make_shared<Entry>(archive, facts);  // of two with one name, NumPy reads the later
  }
  return entries;
}

}  // namespace
}  // namespace rigfit

extern "C" const rigfit::ZipModule* rigfit_module() {
  static const rigfit::ZipModule module{rigfit::entries_of};
  return &module;
}
