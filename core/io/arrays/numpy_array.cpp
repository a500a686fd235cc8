#include "core/io/arrays/numpy_array.h"

#include <hwy/base.h>

#include <algorithm>
#include <cstring>

#include "core/base/module.h"
#include "core/io/files.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

constexpr std::size_t kBlockBytes = 1 << 20;

struct Half {
  // A table is several times as quick as the conversion that every x86-64 can run.
  explicit operator float() const {
    static const std::vector<float> values = [] {
      std::vector<float> all(1 << 16);
      for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] = hwy::F32FromF16(hwy::BitCastScalar<hwy::float16_t>(std::uint16_t(i)));
      }
      return all;
    }();
    return values[bits];
  }
  explicit operator double() const { return float(*this); }

  std::uint16_t bits;
};

// Calls `visit` with a value of the type that NumPy's code names, unless that is no number.
template <class Visit>
void visit_type(const std::string& code, Visit visit) {
  if (code == "u1") visit(std::uint8_t());
  if (code == "u2") visit(std::uint16_t());
  if (code == "u4") visit(std::uint32_t());
  if (code == "u8") visit(std::uint64_t());
  if (code == "i1") visit(std::int8_t());
  if (code == "i2") visit(std::int16_t());
  if (code == "i4") visit(std::int32_t());
  if (code == "i8") visit(std::int64_t());
  if (code == "f2") visit(Half());
  if (code == "f4") visit(float());
  if (code == "f8") visit(double());
}

}  // namespace

NumpyArray::NumpyArray(std::shared_ptr<const Bytes> bytes, std::filesystem::path file)
    : bytes_(std::move(bytes)), file_(std::move(file)) {
  const char* remedy = "Copy it again, or save it again with NumPy";
  std::string start(std::min<std::uint64_t>(bytes_->size(), kMaxNpyHeaderBytes), '\0');
  bytes_->read(0, start);
  const std::optional<NpyHeader> header = parse_npy_header(start);
  if (!header) throw InputError(file_, "has no readable NumPy header", remedy, ErrorCode::damaged);
  header_ = *header;
  visit_type(header_.type, [&](auto value) { element_bytes_ = sizeof(value); });
  if (header_.count * element_bytes_ > bytes_->size() - header_.data_offset) {
    throw InputError(file_, "is truncated: it holds less data than its header says", remedy, ErrorCode::damaged);
  }
}

void NumpyArray::gather(std::size_t first, std::size_t count, std::size_t step, char* elements) const {
  const std::size_t size = element_bytes_;
  const std::uint64_t start = header_.data_offset + first * size;
  if (step == 1) bytes_->read(start, {elements, count * size});
  const std::size_t in_block = std::max<std::size_t>(kBlockBytes / (step * size), 1);
  std::string block;
  for (std::size_t done = 0; step > 1 && done < count; done += in_block) {
    const std::size_t now = std::min(in_block, count - done);
    block.resize(((now - 1) * step + 1) * size);
    bytes_->read(start + done * step * size, block);
    for (std::size_t i = 0; i < now; ++i) std::memcpy(elements + (done + i) * size, &block[i * step * size], size);
  }
  for (std::size_t i = 0; header_.big_endian && i < count; ++i) {
    std::reverse(elements + i * size, elements + (i + 1) * size);
  }
}

template <class Number>
std::vector<Number> NumpyArray::read(std::size_t first, std::size_t count, std::size_t step) const {
  std::vector<Number> numbers;
  if (count == 0) return numbers;
  if (step == 0 || first >= header_.count || count - 1 > (header_.count - 1 - first) / step) {
    throw std::out_of_range(file_.string() + ": a read past the array's end");
  }
  visit_type(header_.type, [&]<class Stored>(Stored) {
    std::vector<Stored> stored(count);
    gather(first, count, step, reinterpret_cast<char*>(stored.data()));
    if constexpr (std::is_same_v<Stored, Number>) {
      numbers = std::move(stored);
    } else if constexpr (std::is_floating_point_v<Number>) {
      numbers.resize(count);
      std::ranges::transform(stored, numbers.begin(), [](Stored value) { return Number(value); });
    }
  });
  if (numbers.empty()) throw std::logic_error(file_.string() + ": a read of elements of another type");
  return numbers;
}

template std::vector<std::uint16_t> NumpyArray::read(std::size_t, std::size_t, std::size_t) const;
template std::vector<float> NumpyArray::read(std::size_t, std::size_t, std::size_t) const;
template std::vector<double> NumpyArray::read(std::size_t, std::size_t, std::size_t) const;

std::map<std::string, NumpyArray> open_numpy_file(const std::filesystem::path& file) {
  if (extension_of(file) != ".npz") return {{"", NumpyArray(open_bytes(file), file)}};
  std::map<std::string, NumpyArray> arrays;
  for (const auto& [name, bytes] : load_module<ZipModule>("zip").entries(file)) {
    const std::string stem = std::filesystem::path(name).stem();
    if (extension_of(name) == ".npy" && !stem.starts_with('.')) arrays.emplace(stem, NumpyArray(bytes, file));
  }
  return arrays;
}

}  // namespace rigfit
