#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>

namespace rigfit {

// A file or an entry of an archive, of which only the parts that are asked for are read.
class Bytes {
 public:
  virtual ~Bytes() = default;
  virtual std::uint64_t size() const = 0;

  // The part must lie within size(). May be called from several threads; throws InputError.
  virtual void read(std::uint64_t offset, std::span<char> part) const = 0;
};

std::shared_ptr<const Bytes> open_bytes(const std::filesystem::path& file);

// The interface of the module "zip", which only those who have archives wait for.
struct ZipModule {
  std::map<std::string, std::shared_ptr<const Bytes>> (*entries)(const std::filesystem::path& file);
};

}  // namespace rigfit
