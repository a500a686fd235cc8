#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/io/calibration_file.h"
#include "rigfit/error.h"
#include "service/cli/commands.h"

namespace rigfit {
namespace {

Json camera_errors(const CameraResult* result, const Pose& truth) {
  Json json{{"verdict", name_of(result ? result->verdict : Verdict::failed)},
            {"error_mm", nullptr},
            {"error_deg", nullptr},
            {"sigma_mm", nullptr},
            {"sigma_deg", nullptr}};
  if (!result || !result->pose) return json;
  const auto set = [&](const std::string& name, const PoseGap& gap) {
    json[name + "_mm"] = rounded(1000 * gap.distance, 3);
    json[name + "_deg"] = rounded(degrees(gap.angle), 4);
  };
  set("error", gap_between(*result->pose, truth));
  if (result->covariance) set("sigma", sigma_of(*result->covariance));
  return json;
}

void print_table(const Json& cameras) {
  constexpr const char* kRow = "{:<10} {:<9} {:>9} {:>10} {:>9} {:>10}\n";
  const auto figure = [](const Json& value, int decimals) {
    return value.is_null() ? "-" : fmt::format("{:.{}f}", value.get<double>(), decimals);
  };
  fmt::print(fmt::runtime(kRow), "camera", "verdict", "error, mm", "error, deg", "sigma, mm", "sigma, deg");
  for (const auto& [name, errors] : cameras.items()) {
    fmt::print(fmt::runtime(kRow), name, errors["verdict"].get<std::string>(), figure(errors["error_mm"], 2),
               figure(errors["error_deg"], 3), figure(errors["sigma_mm"], 2), figure(errors["sigma_deg"], 3));
  }
}

}  // namespace

ExitStatus evaluate_session(const std::filesystem::path& result_file, const std::filesystem::path& truth_file,
                            bool json) {
  const Calibration result = read_calibration(result_file);
  const Calibration truth = read_calibration(truth_file);
  if (std::ranges::none_of(truth.cameras, [&](const CameraResult& known) { return result.find(known.camera); })) {
    throw InputError(result_file, "has none of the cameras in " + truth_file.string(),
                     "Give the truth of the same session", ErrorCode::mismatch);
  }
  Json cameras = Json::object();
  for (const CameraResult& known : truth.cameras) {
    if (known.pose) cameras[known.camera.name] = camera_errors(result.find(known.camera), *known.pose);
  }
  if (json) {
    fmt::print("{}", json_text({{"cameras", cameras}}));
  } else {
    print_table(cameras);
  }
  return ExitStatus::done;
}

}  // namespace rigfit
