#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "core/geometry/pose.h"

namespace rigfit {

using Json = nlohmann::ordered_json;

// A list of rows.
Json matrix_json(const Eigen::MatrixXd& matrix);
Json pose_json(const Pose& pose);

double rounded(double value, int decimals);

std::string json_line(const Json& value);

// Indented, with each list of numbers on one line so that a matrix reads as a matrix.
std::string json_text(const Json& value);
void write_json(const std::filesystem::path& file, const Json& value);

}  // namespace rigfit
