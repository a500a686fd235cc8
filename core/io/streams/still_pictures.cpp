#include "core/io/streams/still_pictures.h"

#include <fmt/format.h>

#include "core/base/module.h"
#include "core/io/photo/stills.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

const StillsModule& stills_module() {
  static const StillsModule module = load_module<StillsModule>("stills");
  return module;
}

struct Stills {
  PlanarPicture read(const fs::path& file) const {
    PlanarPicture picture = stills_module().read(files->add(file));
    if (std::pair(picture.luma.width, picture.luma.height) == size) return picture;
    throw InputError(file,
                     fmt::format("is {}x{}, but its camera's {} is {}x{}", picture.luma.width, picture.luma.height,
                                 left.begin()->second.filename().string(), size.first, size.second),
                     "Give each camera pictures of one size", ErrorCode::mismatch);
  }

  void operator()(std::span<const int> frames, const PictureStream::Visitor& visit) const {
    for (const int frame : frames) {
      if (!left.contains(frame)) continue;
      const PlanarPicture picture = read(left.at(frame));
      if (right.empty()) visit(frame, {picture.view()});
      if (!right.empty()) visit(frame, {picture.view(), read(right.at(frame)).view()});
    }
  }

  FileOfFrame left;
  FileOfFrame right;
  std::pair<int, int> size;
  std::shared_ptr<InputLog> files;
};

}  // namespace

PictureStream pictures_in_files(FileOfFrame left, FileOfFrame right, std::shared_ptr<InputLog> files) {
  const std::pair<int, int> size = stills_module().size_of(files->add(left.begin()->second));
  PictureStream stream{.width = size.first, .height = size.second};
  for (const auto& entry : left) stream.exposures[entry.first] = 0;
  stream.read = Stills{std::move(left), std::move(right), size, std::move(files)};
  return stream;
}

}  // namespace rigfit
