#include "core/io/keyed_json.h"

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/evenly_spaced.h"
#include "core/io/arrays/bytes.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::int64_t kSmallestSkimmed = 1 << 16;
constexpr std::uint64_t kMaxSkimmedBytes = std::uint64_t{4} << 30;
constexpr std::size_t kMaxPartBytes = 16 << 20;
constexpr std::size_t kMaxMembers = 1'000'000;  // as the parser allows
constexpr std::size_t kMaxInnerKeys = 100'000;  // different ones
constexpr std::size_t kMaxKeptFiles = 8;
constexpr std::size_t kBlockBytes = 1 << 18;
constexpr std::size_t kMaxNameBytes = 1024;
constexpr std::size_t kStrideBytes = 64;

std::size_t hash_of_key(std::string_view key) { return std::hash<std::string_view>()(key); }
std::size_t hash_of_name(const std::string& name) { return ~hash_of_key(without_colons(name)); }

// A bit for each of 64 bytes, set where it may change the state of the skimming.
std::uint64_t marks_in(const char* text) {
  const hn::Full128<std::uint8_t> bytes;
  std::uint64_t marks = 0;
  for (std::size_t at = 0; at < kStrideBytes; at += 16) {
    const auto letters = hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(text) + at);
    const auto is = [&](char letter) { return hn::Eq(letters, hn::Set(bytes, letter)); };
    const auto any = hn::Or(hn::Or(hn::Or(is('"'), is('\\')), hn::Or(is('{'), is('}'))), hn::Or(is('/'), is(':')));
    marks |= hn::BitsFromMask(bytes, any) << at;
  }
  return marks;
}

// Follows strings and braces, and gives up at anything unusual, such as a comment. The parser then reads it all.
class Skimmer {
 public:
  std::optional<KeyedJson::Index> skim(const Bytes& file) {
    // The end of the block before stays in front, for a name that lies across the border.
    std::string buffer(kMaxNameBytes + kBlockBytes, ' ');
    char* block = &buffer[kMaxNameBytes];
    for (std::uint64_t offset = 0; offset < file.size(); offset += kBlockBytes) {
      const std::size_t size = std::min<std::uint64_t>(kBlockBytes, file.size() - offset);
      std::copy_n(buffer.end() - kMaxNameBytes, kMaxNameBytes, buffer.begin());
      file.read(offset, {block, size});
      std::fill(block + size, block + kBlockBytes, ' ');
      for (std::size_t stride = 0; stride < size; stride += kStrideBytes) {
        for (std::uint64_t marks = marks_in(block + stride); marks != 0; marks &= marks - 1) {
          const std::size_t at = stride + std::countr_zero(marks);
          if (!follow(block + at, offset + at)) return std::nullopt;
        }
      }
      if (index_.starts.size() > kMaxMembers + 1 || index_.member_of_hash.size() > 8 * kMaxMembers) return std::nullopt;
    }
    if (!closed_) return std::nullopt;
    std::ranges::sort(index_.member_of_hash);
    return std::move(index_);
  }

 private:
  bool follow(const char* letter, std::uint64_t place) {
    if (in_string_) {
      if (*letter == '/') has_slash_ = true;
      if (place == escaped_) return true;
      if (*letter == '\\') escaped_ = place + 1;
      if (*letter == '"') end_string(letter, place - string_start_ - 1);
      return true;
    }
    if (closed_ || (depth_ == 0 && *letter != '{')) return false;
    switch (*letter) {
      case '"':
        in_string_ = true;
        has_slash_ = false;
        string_start_ = place;
        return true;
      case ':':
        if (depth_ == 2) note_inner_key();
        if (depth_ > 1) return true;
        index_.member_of_hash.emplace_back(last_key_, index_.starts.size());
        index_.starts.push_back(string_start_);
        return escaped_ < string_start_;  // the hash of a key with an escape would be wrong
      case '{':
        ++depth_;
        return true;
      case '}':
        closed_ = --depth_ == 0;
        if (closed_) index_.starts.push_back(place);
        return true;
      default:
        return false;
    }
  }

  void note_inner_key() {
    if (index_.starts.empty() || index_.members_holding.size() == kMaxInnerKeys) return;
    std::vector<int>& members = index_.members_holding[last_key_];
    const int member = int(index_.starts.size()) - 1;
    if (++inner_keys_seen_ <= 8 * kMaxMembers && (members.empty() || members.back() != member))
      members.push_back(member);
  }

  void end_string(const char* end, std::uint64_t length) {
    in_string_ = false;
    const std::string_view text(end - std::min(length, kMaxNameBytes), end);
    if (depth_ <= 2) last_key_ = hash_of_key(text);
    if (depth_ > 2 || !has_slash_ || index_.starts.empty()) return;
    const std::string_view path = text.substr(0, text.find_last_not_of("/\\") + 1);
    index_.member_of_hash.emplace_back(hash_of_name(std::string(path.substr(path.rfind('/') + 1))),
                                       index_.starts.size() - 1);
  }

  KeyedJson::Index index_;
  std::int64_t depth_ = 0;
  bool closed_ = false;
  bool in_string_ = false;
  bool has_slash_ = false;
  std::uint64_t string_start_ = 0;
  std::uint64_t escaped_ = 0;
  std::size_t last_key_ = 0;
  std::size_t inner_keys_seen_ = 0;
};

}  // namespace

std::string without_colons(std::string path) {
  std::ranges::replace(path, ':', '_');
  return path;
}

KeyedJson::KeyedJson(fs::path file) : file_(std::move(file)) {
  const std::shared_ptr<const Bytes> bytes = open_bytes(file_);
  const bool is_skimmed = bytes->size() >= kSmallestSkimmed && bytes->size() <= kMaxSkimmedBytes;
  if (std::optional<Index> index = is_skimmed ? Skimmer().skim(*bytes) : std::nullopt) {
    index_ = std::move(*index);
  } else {
    whole_ = JsonInput::read(file_);
  }
}

JsonInput KeyedJson::part_with_key(const std::string& key) const { return part_with(hash_of_key(key)); }

JsonInput KeyedJson::part_with_path(const std::string& last_name) const { return part_with(hash_of_name(last_name)); }

JsonInput KeyedJson::part_holding_key(const std::string& key, int most) const {
  const auto members = index_.members_holding.find(hash_of_key(key));
  return part_of(members == index_.members_holding.end() ? std::vector<int>() : evenly_spaced(members->second, most));
}

JsonInput KeyedJson::part_with(std::size_t hash) const {
  std::vector<int> members;
  for (const auto& entry :
       std::ranges::equal_range(index_.member_of_hash, hash, {}, [](auto pair) { return pair.first; })) {
    if (members.empty() || members.back() != int(entry.second)) members.push_back(int(entry.second));
  }
  return part_of(members);
}

JsonInput KeyedJson::part_of(const std::vector<int>& members) const {
  if (whole_) return *whole_;
  const std::shared_ptr<const Bytes> bytes = open_bytes(file_);
  std::string text;
  for (const int member : members) {
    const std::size_t size = index_.starts[member + 1] - index_.starts[member];
    if (text.size() + size > kMaxPartBytes) return JsonInput::read(file_);
    text.resize(text.size() + size);
    bytes->read(index_.starts[member], std::span(text).last(size));
  }
  text.erase(text.find_last_not_of(", \t\r\n") + 1);
  try {
    return JsonInput::parse("{" + text + "}", file_);
  } catch (const InputError&) {
    return JsonInput::read(file_);  // whose error names the line in the file
  }
}

std::shared_ptr<const KeyedJson> JsonCache::open(const fs::path& file) {
  const FileStamp stamp = stamp_of(file);
  if (stamp.size < kSmallestSkimmed) return std::make_shared<KeyedJson>(file);
  const std::scoped_lock lock(mutex_);
  if (kept_.size() == kMaxKeptFiles && !kept_.contains(file)) kept_.clear();
  auto& kept = kept_[file];
  if (!kept.second || kept.first != stamp) kept = {stamp, std::make_shared<KeyedJson>(file)};
  return kept.second;
}

}  // namespace rigfit
