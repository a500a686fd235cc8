#include "core/io/json_output.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/io/files.h"

namespace rigfit {
namespace {

std::string indented(const Json& value, const std::string& margin) {
  const auto is_number = [](const Json& element) { return element.is_number(); };
  if (value.is_primitive() || value.empty() || (value.is_array() && std::ranges::all_of(value, is_number))) {
    return json_line(value);
  }
  const std::string inner = margin + "  ";
  std::string text = value.is_object() ? "{" : "[";
  for (const auto& [key, member] : value.items()) {
    text += (text.size() > 1 ? ",\n" : "\n") + inner;
    if (value.is_object()) text += json_line(key) + ": ";
    text += indented(member, inner);
  }
  return text + "\n" + margin + (value.is_object() ? "}" : "]");
}

}  // namespace

Json matrix_json(const Eigen::MatrixXd& matrix) {
  Json rows = Json::array();
  for (const auto& row : matrix.rowwise()) rows.push_back(std::vector<double>(row.begin(), row.end()));
  return rows;
}

Json pose_json(const Pose& pose) { return matrix_json(pose.matrix()); }

double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale + 0.0;  // adding zero turns -0.0 into 0.0
}

// File names need not be UTF-8, and must not cost a result.
std::string json_line(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string json_text(const Json& value) { return indented(value, "") + "\n"; }

void write_json(const std::filesystem::path& file, const Json& value) { write_file_atomically(file, json_text(value)); }

}  // namespace rigfit
