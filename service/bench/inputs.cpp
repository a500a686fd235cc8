#include "service/bench/inputs.h"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "core/base/parallel.h"
#include "core/io/droid/writer.h"
#include "rigfit/error.h"

namespace rigfit::bench {
namespace {

namespace fs = std::filesystem;

void refuse_if_too_large(int count, double pixels) {
  constexpr double kMostGigabytes = 4;
  constexpr double kImages = 3 * 8;
  const double gigabytes = count * kImages * pixels * sizeof(std::uint16_t) / 1e9;
  if (gigabytes <= kMostGigabytes) return;
  throw InputError(fmt::format("those sessions hold {:.1f} GB of depth, and the bench keeps at most {} GB", gigabytes,
                               kMostGigabytes),
                   "Lower --sessions or --width");
}

void render_once(DepthStream& stream) {
  const auto images = std::make_shared<std::map<int, DepthImage>>();
  for (const auto& exposure : stream.exposures) (*images)[exposure.first] = stream.read(exposure.first);
  stream.read = [images](int frame) { return images->at(frame); };
}

fs::path make_temporary_folder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = fs::path(parent ? parent : "/tmp") / "rigfit-bench-XXXXXX";
  if (mkdtemp(name.data())) return name;
  throw InputError(fs::path(name).parent_path(), std::string("cannot hold the bench's files: ") + std::strerror(errno),
                   "Point TMPDIR at a folder that you can write to, or give --sources memory");
}

}  // namespace

// It delegates so that the destructor removes the folder even if this throws, as on a full disk.
Inputs::Inputs(int count, int width, bool with_files) : Inputs() {
  pixels_ = width * (width * 9.0 / 16);
  refuse_if_too_large(count, pixels_);
  sessions_.resize(count);
  if (with_files) folder_ = make_temporary_folder();
  parallel_for(count, [&](std::size_t number) {
    sessions_[number] = simulate_session({.seed = int(number) + 1, .width = width, .rows = 160, .every = 20});
    std::vector<DepthStream>& streams = sessions_[number].session.depth;
    parallel_for(streams.size(), [&](std::size_t camera) { render_once(streams[camera]); });
  });
  for (int number = 0; with_files && number < count; ++number) {
    write_droid_session(session_folder(number), sessions_[number].session, sessions_[number].truth);
  }
}

Inputs::~Inputs() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

fs::path Inputs::session_folder(std::size_t number) const {
  return folder_ / "sessions" / std::to_string(number % sessions_.size());
}

fs::path Inputs::result_file(std::size_t number) const {
  return folder_ / "results" / (std::to_string(number) + ".json");
}

}  // namespace rigfit::bench
