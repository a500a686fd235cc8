#include "core/io/streams/stored_depth.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "core/base/evenly_spaced.h"
#include "core/base/module.h"
#include "core/io/files.h"
#include "core/io/streams/depth_array.h"
#include "core/io/streams/depth_png.h"
#include "core/io/tiff/tiff_image.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr int kPolledFrames = 7;

DepthImage read_depth_file(const fs::path& file, double unit) {
  if (is_tiff_file(file)) return load_module<TiffModule>("tiff").read_depth(file, unit);
  if (!is_array_file(file)) {
    DepthImage image = read_depth_png(file);
    image.metres_per_unit = unit;
    return image;
  }
  const DepthArray array(file);
  if (array.frames() > 1) {
    throw InputError(file, fmt::format("holds {} frames or channels, where one frame belongs", array.frames()),
                     "Save this frame's depth alone, as (height, width)");
  }
  return array.read(0, unit);
}

DepthImage in_millimetres(DepthImage image) {
  constexpr double kMillimetre = 0.001;
  const auto factor = float(std::exchange(image.metres_per_unit, kMillimetre) / kMillimetre);
  for (std::uint16_t& value : image.values) value = std::uint16_t(std::lrint(factor * float(value)));
  return image;
}

class Reader {
 public:
  Reader(StoredDepth stored, Intrinsics intrinsics, std::optional<DepthCheck> check)
      : stored_(std::move(stored)), intrinsics_(std::move(intrinsics)), check_(std::move(check)) {}

  DepthImage read(int frame) {
    DepthImage image = stored_.decode(frame);
    image.lens = intrinsics_.fitted_to({image.width, image.height}, stored_.file_of(frame));
    const std::optional<DepthFault> fault = check_ ? find_depth_fault(image, check_->bounds) : std::nullopt;
    if (!fault) return stored_.to_millimetres ? in_millimetres(std::move(image)) : std::move(image);
    if (is_usually_faulty()) {
      throw InputError(stored_.file_of(frame), fault->cause,
                       fault->remedy.empty() ? check_->unit_remedy : fault->remedy, ErrorCode::wrong_unit);
    }
    std::ranges::fill(image.values, 0);
    return image;
  }

 private:
  // One odd frame, as when a hand covers the lens, must not cost a session.
  bool is_usually_faulty() {
    const std::scoped_lock lock(mutex_);
    if (usually_faulty_) return *usually_faulty_;
    int majority = 0;
    for (const int frame : evenly_spaced(stored_.frames, kPolledFrames)) {
      const DepthImage image = stored_.decode(frame);
      if (std::ranges::max(image.values) > 0) majority += find_depth_fault(image, check_->bounds) ? 1 : -1;
    }
    usually_faulty_ = majority >= 0;
    return *usually_faulty_;
  }

  StoredDepth stored_;
  Intrinsics intrinsics_;
  std::optional<DepthCheck> check_;
  std::mutex mutex_;
  std::optional<bool> usually_faulty_;
};

}  // namespace

bool is_tiff_file(const fs::path& file) { return extension_of(file) == ".tif" || extension_of(file) == ".tiff"; }

StoredDepth depth_in_files(const fs::path& path, std::map<int, fs::path> files, double unit) {
  StoredDepth stored{.path = path};
  for (const auto& [frame, file] : files) {
    stored.frames.push_back(frame);
    if (stored.kind.empty())
      stored.kind = is_array_file(file) ? extension_of(file).substr(1) : is_tiff_file(file) ? "tiff" : "png";
  }
  stored.file_of = [all = std::make_shared<decltype(files)>(std::move(files))](int frame) { return all->at(frame); };
  stored.decode = [file_of = stored.file_of, unit](int frame) { return read_depth_file(file_of(frame), unit); };
  return stored;
}

std::function<DepthImage(int frame)> depth_reader(StoredDepth stored, Intrinsics intrinsics,
                                                  std::optional<DepthCheck> check, std::shared_ptr<InputLog> files) {
  stored.decode = [files = std::move(files), file_of = stored.file_of, decode = std::move(stored.decode)](int frame) {
    files->add(file_of(frame));
    return decode(frame);
  };
  const auto reader = std::make_shared<Reader>(std::move(stored), std::move(intrinsics), std::move(check));
  return [reader](int frame) { return reader->read(frame); };
}

}  // namespace rigfit
