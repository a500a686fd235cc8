#include "core/io/hdf5/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <highfive/highfive.hpp>
#include <mutex>

#include "core/io/files.h"
#include "core/io/hdf5/storage.h"
#include "core/io/read_faults.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

constexpr std::size_t kMaxRows = 1'000'000;
constexpr std::size_t kChunksAtOnce = 1024;  // along the rows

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

// Stops a search at a link to another file, and tells that it did.
struct WithinTheFile {
  void apply(hid_t list) const {
    const auto stop = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void* flag) -> herr_t {
      *static_cast<bool*>(flag) = true;
      return -1;
    };
    H5Pset_elink_cb(list, stop, stopped);
  }

  bool* stopped;
};

// HighFive would keep the padding of a fixed-length string, and follow the null pointer of an unwritten one.
std::string text_of(const HighFive::Attribute& attribute) {
  const HighFive::DataType type = attribute.getDataType();
  std::string text(type.getSize(), '\0');
  if (type.isVariableStr()) {
    char* letters = nullptr;
    attribute.read_raw(&letters, type);
    text = letters ? letters : "";
    H5free_memory(letters);
  } else {
    attribute.read_raw(text.data(), type);
  }
  text.erase(std::min(text.find('\0'), text.size()));
  return text.erase(text.find_last_not_of(' ') + 1);
}

// h5py writes booleans as enumerations.
bool is_number(const HighFive::DataType& type) {
  using enum HighFive::DataTypeClass;
  return type.getClass() == Integer || type.getClass() == Float || type.getClass() == Enum;
}

template <class Read>
auto reading(const std::filesystem::path& file, const Read& read) {
  errno = 0;
  try {
    return read();
  } catch (const HighFive::Exception& error) {
    rethrow_system_refusal(file);
    throw InputError(file, fmt::format("is truncated, damaged or not HDF5 ({})", error.what()), "Copy it again",
                     ErrorCode::damaged);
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

// HighFive's own test takes damage on the way for absence, and an optional dataset would be passed over in silence.
bool Hdf5File::has(const std::string& name) const {
  return reading(path_, [&] {
    bool leaves_file = false;
    HighFive::LinkAccessProps links;
    links.add(WithinTheFile{&leaves_file});
    htri_t found = 1;
    for (std::size_t end = 0; found > 0 && end != name.npos;) {
      end = name.find('/', end + 1);
      found = H5Lexists(handle_->file.getId(), name.substr(0, end).c_str(), links.getId());
    }
    if (found > 0) found = H5Oexists_by_name(handle_->file.getId(), name.c_str(), links.getId());
    if (leaves_file)
      throw InputError(path_, name + " lies behind a link to another file", "Save it in this one",
                       ErrorCode::unsupported);
    if (found < 0) HighFive::HDF5ErrMapper::ToException<HighFive::GroupException>("Unable to find " + name + ":");
    return found > 0;
  });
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
    if (attribute.getDataType().getClass() == HighFive::DataTypeClass::String) return text_of(attribute);
    if (!is_number(attribute.getDataType())) return "";
    long double number = 0;  // it holds every 64-bit integer, where the library would clip to a narrower type
    attribute.read_raw(&number);
    return std::isfinite(number) && number == std::floor(number) ? fmt::format("{:.0f}", number) : "";
  });
}

Table Hdf5File::read(const std::string& name, std::size_t columns, std::size_t max_rows) const {
  const auto unusable = [&](const std::string& cause) {
    return InputError(path_, name + " " + cause, "Mend the recording, or copy it again", ErrorCode::damaged);
  };
  if (!has(name)) throw unusable("is missing");
  Table table = reading(path_, [&] {
    const HighFive::DataSet dataset = handle_->file.getDataSet(name);
    const Hdf5Storage storage(dataset.getId(), path_, name);
    if (!is_number(dataset.getDataType())) throw unusable("does not hold numbers");
    std::vector<std::size_t> shape = dataset.getDimensions();
    if (shape.empty() || shape[0] == 0) throw unusable("has no rows");
    if (shape[0] > kMaxRows) throw unusable(fmt::format("has more than the limit of {} rows", kMaxRows));
    if (dataset.getElementCount() != shape[0] * columns) throw unusable(fmt::format("needs {} values a row", columns));
    shape[0] = std::min(shape[0], max_rows);
    Table result{columns, std::vector<double>(shape[0] * columns)};
    for (std::vector<std::size_t> start(shape.size(), 0); start[0] < result.rows(); start[0] += shape[0]) {
      // Whole chunks, since one that does not fit the library's cache is unpacked again for each part.
      shape[0] = std::min(kChunksAtOnce * storage.chunk_rows(), result.rows() - start[0]);
      storage.expect_safe_read(start, shape);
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

bool Hdf5File::is_written(const std::string& name) const {
  return reading(path_, [&] {
    H5D_space_status_t status = H5D_SPACE_STATUS_ERROR;
    H5Dget_space_status(handle_->file.getDataSet(name).getId(), &status);
    return status == H5D_SPACE_STATUS_ALLOCATED;
  });
}

std::vector<std::size_t> Hdf5File::shape(const std::string& name) const {
  if (!has(name)) throw InputError(path_, name + " is missing", "Copy it again", ErrorCode::missing);
  return reading(path_, [&] { return handle_->file.getDataSet(name).getDimensions(); });
}

Hdf5File::Slice Hdf5File::read_slice(const std::string& name, std::size_t index, std::size_t count) const {
  std::vector<std::size_t> extent = shape(name);
  return reading(path_, [&] {
    const HighFive::DataSet dataset = handle_->file.getDataSet(name);
    std::vector<std::size_t> start(extent.size());
    const auto axis = std::ranges::find_if(extent, [](std::size_t length) { return length > 1; });
    if (axis != extent.end() && dataset.getElementCount() > count) {
      start[axis - extent.begin()] = index;
      *axis = 1;
    }
    const HighFive::Selection selection = dataset.select(start, extent);
    if (selection.getMemSpace().getElementCount() != count) {
      throw InputError(path_, name + " changed while it was read", "Try again once it is written", ErrorCode::damaged);
    }
    Hdf5Storage(dataset.getId(), path_, name).expect_safe_read(start, extent);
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

void Hdf5File::flush() { handle_->file.flush(); }

}  // namespace rigfit
