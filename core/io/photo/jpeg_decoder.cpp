#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

// These need <cstdio>, and the second needs the first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "core/io/photo/photo_formats.h"

namespace rigfit::photo {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxJpegScans = 500;

const fs::path& file_of(j_common_ptr jpeg) { return *static_cast<const fs::path*>(jpeg->client_data); }

[[noreturn]] void refuse_jpeg(j_common_ptr jpeg) {
  if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  throw damaged(file_of(jpeg), message.data());
}

// Webcams pad their frames, and phones fill in headers loosely. Every other warning means lost or shifted pixels.
void judge_jpeg_message(j_common_ptr jpeg, int level) {
  constexpr std::array kHarmless{JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_ADOBE_XFORM, JWRN_NOT_SEQUENTIAL};
  if (level < 0 && std::ranges::count(kHarmless, J_MESSAGE_CODE(jpeg->err->msg_code)) == 0) refuse_jpeg(jpeg);
}

void limit_jpeg_scans(j_common_ptr jpeg) {
  if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number <= kMaxJpegScans) return;
  throw damaged(file_of(jpeg), fmt::format("it has more than {} scans", kMaxJpegScans).c_str());
}

// Leaves three values a pixel at the row's start. Adobe's files, which are most, store what each ink leaves white.
void turn_ink_to_rgb(std::vector<JSAMPLE>& row, bool is_inverted) {
  const auto light = [&](JSAMPLE ink) { return is_inverted ? ink : MAXJSAMPLE - ink; };
  for (std::size_t x = 0; x < row.size() / 4; ++x) {
    const int key = light(row[4 * x + 3]);
    for (int channel = 0; channel < 3; ++channel) {
      row[3 * x + channel] = (light(row[4 * x + channel]) * key + MAXJSAMPLE / 2) / MAXJSAMPLE;
    }
  }
}

// One plane's share of a row of the file's blocks, which reach past the picture's edges.
class Strip {
 public:
  explicit Strip(const jpeg_component_info& plane) : rows_(plane.v_samp_factor * DCTSIZE) {
    const std::size_t stride = (plane.width_in_blocks + MAX_SAMP_FACTOR) * DCTSIZE;
    values_.resize(stride * rows_.size());
    for (std::size_t y = 0; y < rows_.size(); ++y) rows_[y] = &values_[y * stride];
  }

  JSAMPARRAY rows() { return rows_.data(); }

  void add_to(GreyImage& plane) const {
    for (const JSAMPLE* row : rows_) {
      if (plane.values.size() == std::size_t(plane.width) * plane.height) return;
      plane.values.insert(plane.values.end(), row, row + plane.width);
    }
  }

 private:
  std::vector<JSAMPLE> values_;
  std::vector<JSAMPROW> rows_;
};

// Not through TurboJPEG, which tells only the first warning, and calls an error a warning if it follows one.
class JpegDecoder : public PhotoDecoder {
 public:
  JpegDecoder(std::string bytes, fs::path file) : bytes_(std::move(bytes)), file_(std::move(file)) {
    errors_.error_exit = refuse_jpeg;
    errors_.emit_message = judge_jpeg_message;
    jpeg_create_decompress(&jpeg_);
    jpeg_.progress = &progress_;
    jpeg_mem_src(&jpeg_, bytes_of(bytes_), bytes_.size());
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    width = int(jpeg_.image_width);
    height = int(jpeg_.image_height);
    for (const jpeg_marker_struct* marker = jpeg_.marker_list; marker; marker = marker->next) {
      const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (!data.starts_with(kExifHeader)) continue;
      orientation = orientation_in(data);
      break;
    }
  }

  void read_rows(bool wants_colour, const TakeRow& take) override {
    jpeg_.out_color_space = wants_colour && jpeg_.num_components > 1 ? JCS_RGB : JCS_GRAYSCALE;
    const bool is_ink = jpeg_.num_components == 4;  // which libjpeg turns into no other colours
    if (is_ink) jpeg_.out_color_space = JCS_CMYK;
    jpeg_start_decompress(&jpeg_);
    std::vector<JSAMPLE> values(std::size_t(width) * jpeg_.output_components);
    for (int y = 0; y < height; ++y) {
      JSAMPROW row = values.data();
      jpeg_read_scanlines(&jpeg_, &row, 1);
      if (is_ink) turn_ink_to_rgb(values, jpeg_.saw_Adobe_marker);
      take(y, row, is_ink ? 3 : jpeg_.output_components);
    }
  }

  std::optional<PlanarPicture> read_planes() override {
    if (!has_usual_planes()) return std::nullopt;
    jpeg_.raw_data_out = TRUE;
    jpeg_start_decompress(&jpeg_);
    const jpeg_component_info* parts = jpeg_.comp_info;
    PlanarPicture picture{empty_plane(parts[0]), empty_plane(parts[1]), empty_plane(parts[2])};
    Strip luma(parts[0]), blue(parts[1]), red(parts[2]);
    while (jpeg_.output_scanline < jpeg_.output_height) {
      jpeg_read_raw_data(&jpeg_, std::array{luma.rows(), blue.rows(), red.rows()}.data(),
                         jpeg_.max_v_samp_factor * DCTSIZE);
      luma.add_to(picture.luma);
      blue.add_to(picture.blue);
      red.add_to(picture.red);
    }
    return picture;
  }

 private:
  // Luma at full size, and both colours alike.
  bool has_usual_planes() const {
    if (jpeg_.jpeg_color_space != JCS_YCbCr || jpeg_.num_components != 3) return false;
    const auto sampling = [&](int plane) {
      return std::pair(jpeg_.comp_info[plane].h_samp_factor, jpeg_.comp_info[plane].v_samp_factor);
    };
    return sampling(0) == std::pair(jpeg_.max_h_samp_factor, jpeg_.max_v_samp_factor) && sampling(1) == sampling(2);
  }

  static GreyImage empty_plane(const jpeg_component_info& part) {
    GreyImage plane{int(part.downsampled_width), int(part.downsampled_height)};
    plane.values.reserve(std::size_t(plane.width) * plane.height);
    return plane;
  }

  std::string bytes_;
  fs::path file_;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{.progress_monitor = limit_jpeg_scans};
  jpeg_decompress_struct jpeg_{.err = jpeg_std_error(&errors_), .client_data = &file_};
  std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owner_{&jpeg_, jpeg_destroy_decompress};
};

}  // namespace

std::unique_ptr<PhotoDecoder> open_jpeg(std::string bytes, const fs::path& file) {
  return std::make_unique<JpegDecoder>(std::move(bytes), file);
}

}  // namespace rigfit::photo
