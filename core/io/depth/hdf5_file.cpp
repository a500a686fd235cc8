#include "core/io/depth/hdf5_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <highfive/highfive.hpp>
#include <mutex>

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/read_faults.h"

namespace rigfit {
namespace {

constexpr std::size_t kMaxRows = 1'000'000;
constexpr std::size_t kRowsAtOnce = 1024;  // the library takes kilobytes for each chunk of a read, however small
constexpr std::size_t kMaxChunkBytes = 512 << 20;

std::recursive_mutex library_mutex;

// Every file is closed by its owner, so the library need not take its time to shut down.
[[maybe_unused]] const bool kNoShutdown = H5dont_atexit() >= 0;

// Datasets lie on network file systems, where HDF5's locks fail.
struct WithoutLocking {
  static void apply(hid_t list) { H5Pset_file_locking(list, false, true); }
};

HighFive::File open_file(const std::filesystem::path& file, Hdf5File::Access access) {
  HighFive::FileAccessProps properties;
  properties.add(WithoutLocking());
  const auto mode = access == Hdf5File::Access::read ? HighFive::File::ReadOnly : HighFive::File::Truncate;
  return HighFive::File(file, mode, properties);
}

// h5py's "lzf" and those of hdf5plugin are no part of the library, which would call the file damaged.
void expect_known_filters(const std::string& file, const HighFive::DataSet& dataset) {
  const HighFive::DataSetCreateProps properties = dataset.getCreatePropertyList();
  for (int index = 0; index < H5Pget_nfilters(properties.getId()); ++index) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(properties.getId(), index, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw InputError(file,
                     fmt::format("{} is compressed with \"{}\" (filter {}), for which HDF5 has no plugin",
                                 dataset.getPath(), name.data(), filter),
                     R"(Save it with compression="gzip", or set HDF5_PLUGIN_PATH)");
  }
}

// The library unpacks a whole chunk to read any part of it.
HighFive::DataSet open_dataset(const HighFive::File& file, const std::string& name) {
  HighFive::DataSet dataset = file.getDataSet(name);
  const HighFive::DataSetCreateProps properties = dataset.getCreatePropertyList();
  if (H5Pget_layout(properties.getId()) != H5D_CHUNKED) return dataset;
  expect_known_filters(file.getName(), dataset);
  std::array<hsize_t, H5S_MAX_RANK> sides{};
  const int rank = H5Pget_chunk(properties.getId(), H5S_MAX_RANK, sides.data());
  auto bytes = double(dataset.getDataType().getSize());
  for (int axis = 0; axis < rank; ++axis) bytes *= double(sides[axis]);
  if (bytes <= kMaxChunkBytes) return dataset;
  throw InputError(file.getName(), fmt::format("{} has chunks beyond the limit of {} MiB", name, kMaxChunkBytes >> 20),
                   "Save it with smaller ones, such as one for each frame");
}

template <class Read>
auto reading(const std::filesystem::path& file, const Read& read) {
  errno = 0;
  try {
    return read();
  } catch (const HighFive::Exception& error) {
    rethrow_system_refusal(file);
    throw InputError(file, fmt::format("is truncated, damaged or not HDF5 ({})", error.what()), "Copy it again");
  }
}

}  // namespace

struct Hdf5File::Handle {
  Handle(const std::filesystem::path& path, Access access) : file(open_file(path, access)) {}

  std::scoped_lock<std::recursive_mutex> lock{library_mutex};
  HighFive::SilenceHDF5 silence;
  HighFive::File file;
};

Hdf5File::Hdf5File(std::filesystem::path file, Access access) : path_(std::move(file)) {
  if (access == Access::read) size_of_input(path_);  // the library would wait for ever on a pipe
  const auto open = [&] { return std::make_unique<Handle>(path_, access); };
  handle_ = access == Access::read ? reading(path_, open) : open();
}

Hdf5File::~Hdf5File() = default;

bool Hdf5File::has(const std::string& name) const {
  return reading(path_, [&] { return handle_->file.exist(name); });
}

std::vector<std::string> Hdf5File::names_in(const std::string& group) const {
  if (!has(group)) return {};
  return reading(path_, [&] { return handle_->file.getGroup(group).listObjectNames(); });
}

std::string Hdf5File::label(const std::string& name) const {
  return reading(path_, [&]() -> std::string {
    if (!handle_->file.hasAttribute(name)) return "";
    const HighFive::Attribute attribute = handle_->file.getAttribute(name);
    if (attribute.getSpace().getElementCount() != 1) return "";
    const HighFive::DataTypeClass type = attribute.getDataType().getClass();
    if (type == HighFive::DataTypeClass::Integer) return std::to_string(attribute.read<std::int64_t>());
    return type == HighFive::DataTypeClass::String ? attribute.read<std::string>() : "";
  });
}

Table Hdf5File::read(const std::string& name, std::size_t columns, std::size_t max_rows) const {
  const auto unusable = [&](const std::string& cause) {
    return InputError(path_, name + " " + cause, "Mend the recording, or copy it again");
  };
  if (!has(name)) throw unusable("is missing");
  Table table = reading(path_, [&] {
    const HighFive::DataSet dataset = open_dataset(handle_->file, name);
    std::vector<std::size_t> shape = dataset.getDimensions();
    if (shape.empty() || shape[0] == 0) throw unusable("has no rows");
    if (shape[0] > kMaxRows) throw unusable(fmt::format("has more than the limit of {} rows", kMaxRows));
    if (dataset.getElementCount() != shape[0] * columns) throw unusable(fmt::format("needs {} values a row", columns));
    shape[0] = std::min(shape[0], max_rows);
    Table result{columns, std::vector<double>(shape[0] * columns)};
    for (std::vector<std::size_t> start(shape.size(), 0); start[0] < result.rows(); start[0] += shape[0]) {
      shape[0] = std::min(kRowsAtOnce, result.rows() - start[0]);
      dataset.select(start, shape).read_raw(&result.values[start[0] * columns]);
    }
    return result;
  });
  const auto bad = std::ranges::find_if_not(table.values, [](double value) { return std::isfinite(value); });
  if (bad != table.values.end()) {
    throw unusable(fmt::format("holds NaN or infinity in row {}", (bad - table.values.begin()) / columns));
  }
  return table;
}

std::vector<std::size_t> Hdf5File::shape(const std::string& name) const {
  if (!has(name)) throw InputError(path_, name + " is missing", "Copy it again");
  return reading(path_, [&] { return handle_->file.getDataSet(name).getDimensions(); });
}

Hdf5File::Slice Hdf5File::read_slice(const std::string& name, std::size_t index, std::size_t count) const {
  return reading(path_, [&] {
    const HighFive::DataSet dataset = open_dataset(handle_->file, name);
    std::vector<std::size_t> extent = dataset.getDimensions();
    std::vector<std::size_t> start(extent.size());
    const auto axis = std::ranges::find_if(extent, [](std::size_t length) { return length > 1; });
    if (axis != extent.end() && dataset.getElementCount() > count) {
      start[axis - extent.begin()] = index;
      *axis = 1;
    }
    const HighFive::Selection selection = dataset.select(start, extent);
    if (selection.getMemSpace().getElementCount() != count) {
      throw InputError(path_, name + " changed while it was read", "Try again once it is written");
    }
    Slice slice{std::vector<float>(count), dataset.getDataType().getClass() == HighFive::DataTypeClass::Integer};
    selection.read_raw(slice.values.data());
    return slice;
  });
}

void Hdf5File::write(const std::string& name, const Table& table) {
  const auto space =
      table.columns == 1 ? HighFive::DataSpace(table.rows()) : HighFive::DataSpace(table.rows(), table.columns);
  handle_->file.createDataSet<double>(name, space).write_raw(table.values.data());
}

void Hdf5File::write_integers(const std::string& name, const std::vector<std::int64_t>& values) {
  handle_->file.createDataSet(name, values);
}

}  // namespace rigfit
