#include "core/io/hdf5/storage.h"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <memory>

#include "core/io/deflate.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

constexpr std::size_t kMaxChunkBytes = 512 << 20;  // the library unpacks a whole chunk to read any part of it
constexpr std::size_t kMaxChunksAtOnce = 65'536;   // it takes kilobytes for each, however small
constexpr std::size_t kFilterHeaderBytes = 1024;   // more than the filters before the packer add to a chunk
constexpr const char* kRechunk = "Save it with a chunk for each frame";

struct Properties {
  ~Properties() { H5Pclose(id); }
  hid_t id;
};

}  // namespace

Hdf5Storage::Hdf5Storage(hid_t dataset, std::filesystem::path file, std::string name)
    : dataset_(dataset), file_(std::move(file)), name_(std::move(name)) {
  const Properties properties{H5Dget_create_plist(dataset)};
  const H5D_layout_t layout = H5Pget_layout(properties.id);
  // A change to those files would go unseen, and where one is missing a virtual dataset reads as zeros.
  if (layout == H5D_VIRTUAL || H5Pget_external_count(properties.id) > 0) {
    refuse("is virtual, or has its values in another file", "Save the values in this one");
  }
  if (layout != H5D_CHUNKED) return;
  chunk_.resize(H5S_MAX_RANK);
  chunk_.resize(std::max(0, H5Pget_chunk(properties.id, H5S_MAX_RANK, chunk_.data())));
  const hid_t type = H5Dget_type(dataset);
  auto bytes = double(H5Tget_size(type));
  H5Tclose(type);
  for (const hsize_t side : chunk_) bytes *= double(side);
  if (bytes > kMaxChunkBytes)
    refuse(fmt::format("has chunks beyond the limit of {} MiB", kMaxChunkBytes >> 20), kRechunk);
  chunk_bytes_ = std::size_t(bytes);
  find_packer(properties.id);
}

void Hdf5Storage::refuse(const std::string& cause, const std::string& remedy) const {
  throw InputError(file_, name_ + " " + cause, remedy);
}

void Hdf5Storage::find_packer(hid_t properties) {
  for (int place = 0; place < H5Pget_nfilters(properties); ++place) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, place, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
    // h5py's "lzf" and those of hdf5plugin are no part of the library, which would call the file damaged.
    if (H5Zfilter_avail(filter) <= 0) {
      refuse(fmt::format("is compressed with \"{}\" (filter {}), for which HDF5 has no plugin", name.data(), filter),
             R"(Save it with compression="gzip", or set HDF5_PLUGIN_PATH)");
    }
    if (packer_ != H5Z_FILTER_NONE && filter != H5Z_FILTER_FLETCHER32) {
      refuse("is filtered again after it is compressed, so its size cannot be checked",
             R"(Save it with compression="gzip")");
    }
    if (filter != H5Z_FILTER_DEFLATE && filter != H5Z_FILTER_SZIP) continue;
    packer_ = filter;
    packer_place_ = place;
  }
}

// A chunk that is unwritten or damaged is left to the library.
bool Hdf5Storage::overflows(const std::vector<hsize_t>& corner) const {
  const std::size_t room = chunk_bytes_ + kFilterHeaderBytes;
  std::uint32_t skipped = 0;  // a bit for each filter
  std::size_t size = 0;
  if (H5Dread_chunk2(dataset_, H5P_DEFAULT, corner.data(), &skipped, nullptr, &size) < 0) return false;
  if (size > 2 * room) return true;
  if ((skipped >> packer_place_ & 1) != 0) return false;
  std::string packed(size, '\0');
  if (H5Dread_chunk2(dataset_, H5P_DEFAULT, corner.data(), &skipped, packed.data(), &size) < 0) return false;
  if (packer_ == H5Z_FILTER_SZIP) {
    std::uint32_t unpacked_size = 0;
    std::memcpy(&unpacked_size, packed.data(), std::min(size, sizeof unpacked_size));
    return unpacked_size > room;
  }
  const auto unpacked = std::make_unique_for_overwrite<char[]>(room);
  return unpack_whole(libdeflate_zlib_decompress, packed, unpacked.get(), room) == LIBDEFLATE_INSUFFICIENT_SPACE;
}

void Hdf5Storage::expect_safe_read(const std::vector<std::size_t>& start,
                                   const std::vector<std::size_t>& extent) const {
  if (chunk_.size() != start.size()) return;
  std::vector<std::size_t> counts;
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < chunk_.size(); ++axis) {
    count *= counts.emplace_back((start[axis] + extent[axis] - 1) / chunk_[axis] - start[axis] / chunk_[axis] + 1);
  }
  if (count > kMaxChunksAtOnce) {
    refuse(fmt::format("has more than the limit of {} chunks a frame", kMaxChunksAtOnce), kRechunk);
  }
  std::vector<hsize_t> corner(chunk_.size());
  for (std::size_t number = 0; packer_ != H5Z_FILTER_NONE && number < count; ++number) {
    for (std::size_t axis = 0, rest = number; axis < chunk_.size(); rest /= counts[axis++]) {
      corner[axis] = (start[axis] / chunk_[axis] + rest % counts[axis]) * chunk_[axis];
    }
    if (overflows(corner)) refuse("has a chunk that unpacks to more than it declares", "Copy or save it again");
  }
}

}  // namespace rigfit
