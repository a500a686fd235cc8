#include "core/io/markers/lens_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/files.h"
#include "core/io/json_input.h"
#include "core/io/markers/npz_file.h"
#include "rigfit/error.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<std::string_view>;

constexpr std::size_t kMaxYamlBytes = 4 << 20;
constexpr double kLargestNumber = 1e12;
constexpr std::size_t kMaxKeys = 1024;
constexpr int kMaxNodes = 64;  // of an entry; a lens's own have under 20
constexpr std::size_t kMaxNumberBytes = 400;
const Keys kFisheyeKeys{"fisheye_model", "fisheye"};

bool is_among(std::string_view name, const Keys& keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return same_key(key, name); });
}

struct LensFile {
  fs::path path;
  SmallArrays arrays;
  std::string model;

  bool has(const Keys& keys) const {
    return std::ranges::any_of(arrays, [&](const auto& entry) { return is_among(entry.first, keys); });
  }

  std::optional<std::vector<double>> find(const Keys& keys) const {
    std::optional<std::vector<double>> found;
    for (const auto& [name, numbers] : arrays) {
      if (numbers.empty() || !is_among(name, keys)) continue;
      if (found && *found != numbers)
        throw InputError(path, fmt::format("has two different arrays among {}", fmt::join(keys, ", ")), "Keep one");
      found = numbers;
    }
    return found;
  }

  std::vector<double> get(const Keys& keys, const char* what) const {
    const std::optional<std::vector<double>> numbers = find(keys);
    if (!numbers)
      throw InputError(path, fmt::format("has no {}", what),
                       fmt::format("Store it under one of {}", fmt::join(keys, ", ")));
    if (!std::ranges::all_of(*numbers, [](double number) { return std::abs(number) < kLargestNumber; })) {
      throw InputError(path, fmt::format("has a {} that is not a few finite numbers", what),
                       "Check it, or calibrate the camera again");
    }
    return *numbers;
  }
};

// A number, a list, a list of rows, or either library's matrix with its `data`. Aliases let a small file hold endless
// nodes, so only the first few are visited.
void flatten(const YAML::Node& node, std::vector<double>& numbers, int& visited) {
  if (++visited > kMaxNodes) return;
  if (node.IsScalar()) numbers.push_back(node.Scalar().size() > kMaxNumberBytes ? NAN : node.as<double>(NAN));
  for (auto child = node.begin(); child != node.end() && visited <= kMaxNodes; ++child) {
    if (node.IsSequence()) {
      flatten(*child, numbers, visited);
    } else if (child->first.IsScalar() && child->first.Scalar() == "data") {
      flatten(child->second, numbers, visited);
    } else {
      ++visited;
    }
  }
}

LensFile read_yaml(const fs::path& path) try {
  LensFile file{path};
  const YAML::Node root = YAML::Load(read_file(path, kMaxYamlBytes));
  if (!root.IsMap()) return file;
  if (root.size() > kMaxKeys) {
    throw InputError(path, fmt::format("has more than the limit of {} keys", kMaxKeys), "Keep those of the lens",
                     ErrorCode::over_limit);
  }
  for (const auto& entry : root) {
    const auto key = entry.first.as<std::string>("");
    if (file.arrays.contains(key)) throw InputError(path, fmt::format("has the key \"{}\" twice", key), "Keep one");
    int visited = 0;
    flatten(entry.second, file.arrays[key], visited);
    if (visited > kMaxNodes) file.arrays[key] = {NAN};
    if (bool flag = false; is_among(key, kFisheyeKeys) && YAML::convert<bool>::decode(entry.second, flag))
      file.arrays[key] = {double(flag)};
    if (same_key(key, "distortion_model")) file.model = lower_case(entry.second.as<std::string>(""));
  }
  return file;
} catch (const YAML::Exception& error) {
  throw InputError(path, fmt::format("is not valid YAML: line {}: {}", error.mark.line + 1, error.msg), "Mend it there",
                   ErrorCode::damaged);
}

std::optional<Vector2> calibrated_size(const LensFile& file, const Vector2& centre) {
  const auto width = file.find({"image_width", "width"});
  const auto height = file.find({"image_height", "height"});
  std::optional<std::vector<double>> size = file.find({"image_size", "resolution", "camera_resolution"});
  if (width && height && width->size() == 1 && height->size() == 1) size = {width->front(), height->front()};
  const auto is_side = [](double side) { return side >= 1 && side < kLargestNumber; };
  if (!size || size->size() != 2 || !std::ranges::all_of(*size, is_side)) return std::nullopt;
  // People store (width, height) and NumPy's (height, width) under the same names.
  const Vector2 sides(size->data());
  return (sides - 2 * centre).norm() <= (sides.reverse() - 2 * centre).norm() ? sides : sides.reverse();
}

// Four coefficients suit either model, so what may name the model is never passed over.
bool is_fisheye(const LensFile& file, std::size_t coefficients) {
  if (file.model == "equidistant" || file.model == "fisheye") return true;
  if (!file.model.empty() && file.model != "plumb_bob" && file.model != "rational_polynomial") {
    throw InputError(file.path, fmt::format("has the distortion model \"{}\"", file.model),
                     "Calibrate with plumb_bob, rational_polynomial or equidistant", ErrorCode::unsupported);
  }
  const std::optional<std::vector<double>> flag = file.find(kFisheyeKeys);
  if (flag == std::vector{0.0} || flag == std::vector{1.0}) return flag->front() == 1;
  if (coefficients == 4 && file.model.empty() && (file.has(kFisheyeKeys) || file.has({"distortion_model"}))) {
    throw InputError(file.path, "names its model in a form that cannot be read",
                     "Set fisheye_model to the number 1 for a fisheye lens, or else to 0");
  }
  return false;
}

}  // namespace

Lens read_lens(const fs::path& path) {
  const LensFile file = extension_of(path) == ".npz" ? LensFile{path, read_small_npz(path)} : read_yaml(path);
  const std::vector<double> k = file.get({"camera_matrix", "mtx", "K", "camMatrix", "color_K"}, "camera matrix");
  const std::vector<double> distortion =
      file.get({"dist_coeffs", "dist", "D", "distCoef", "color_D", "distortion_coefficients"},
               "list of distortion coefficients");
  Lens lens = lens_from(k, distortion, is_fisheye(file, distortion.size()), path);
  lens.calibrated_size = calibrated_size(file, lens.centre());
  return lens;
}

void write_lens(const fs::path& npz_file, const Lens& lens) {
  const Matrix3 rows = lens.matrix().transpose();
  write_small_npz(npz_file, {{"camera_matrix", {rows.data(), rows.data() + 9}}, {"dist_coeffs", lens.distortion}});
}

}  // namespace rigfit::markers
