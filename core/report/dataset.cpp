#include "core/report/dataset.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <ctime>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/depth/calibration_file.h"
#include "core/io/files.h"
#include "core/io/json_input.h"
#include "core/io/json_output.h"
#include "core/io/place.h"
#include "core/io/result_folder.h"
#include "core/report/page.h"

// pages/dataset/results.ts declares the data that this writes.
namespace rigfit::report {
namespace {

namespace fs = std::filesystem;

std::string text_or(const JsonInput& object, const char* key, const std::string& absent = "") {
  const auto value = object.find(key);
  return value ? value->text() : absent;
}

Json camera_rows(const JsonInput& result) {
  Json rows = Json::array();
  for (const JsonInput& camera : result["cameras"].members()) {
    const std::string verdict = camera["verdict"].text();
    Json& row = rows.emplace_back(Json::array({camera.key(), verdict}));
    for (const char* key : {"shift_mm", "shift_deg", "sigma_mm"}) {
      const auto figure = camera.find(key);
      row.push_back(figure ? Json(rounded(figure->number(), 2)) : Json());
    }
    // The reasons of trusted cameras would be most of a large page.
    row.push_back(text_or(camera, verdict == "good" || verdict == "unchecked" ? "finding" : "reason"));
  }
  return rows;
}

// A result without cameras is listed as if it had one.
Json single_row(const char* name, const char* verdict, const std::string& reason) {
  return Json::array({Json::array({name, verdict, nullptr, nullptr, nullptr, reason})});
}

Json joint_rows(const JsonInput& result) {
  std::vector<std::string> doubts;
  bool any_value = false;
  for (const JsonInput& joint : result["joints"].members()) {
    const std::string confidence = joint["confidence"].text();
    any_value = any_value || joint.find("value");
    if (confidence == "high" || confidence == "medium") continue;
    doubts.push_back(fmt::format("{} is {}: {}", joint.key(), confidence, text_or(joint, "reason")));
  }
  const char* doubted = any_value ? "weak" : "failed";
  return single_row("joints", doubts.empty() ? "good" : doubted, fmt::format("{}", fmt::join(doubts, ". ")));
}

// Escaped here and not in the page, which gets only what is UTF-8.
std::string address_of(const fs::path& relative) {
  std::string address;
  for (const unsigned char byte : relative.native()) {
    const bool is_plain =
        byte < 0x80 && (std::isalnum(byte) || std::string_view("/+-_.").find(char(byte)) != std::string_view::npos);
    address += is_plain ? std::string(1, char(byte)) : fmt::format("%{:02X}", byte);
  }
  return address;
}

std::string result_row(const fs::path& file, const fs::path& folder, const Place& place) {
  const bool is_scene = file.filename() != kCalibrationFileName;
  Json parts;
  try {
    parts = (is_scene ? joint_rows : camera_rows)(JsonInput::read(file));
  } catch (const InputError& error) {
    parts = single_row("unreadable", "failed", error.what());
  }
  const std::string address = address_of(file.parent_path().lexically_relative(folder));
  return json_line(Json::array({address, place.input, place.lab, int(is_scene), int(has_report(file)), parts}));
}

fs::path input_or_none(const fs::path& result_file) {
  try {
    return input_of_result(result_file.parent_path());
  } catch (const InputError&) {
    return {};
  }
}

fs::path folder_above_all(const std::vector<fs::path>& inputs) {
  std::optional<fs::path> above;
  for (const fs::path& input : inputs) {
    if (input.empty()) continue;
    if (!above) above = input.parent_path();
    while (above->has_relative_path() && !input.native().starts_with(above->native() + '/')) {
      above = above->parent_path();
    }
  }
  return above.value_or("");
}

// The inputs that nightly could not solve have no result, so only its summary knows of them.
Json unsolved_inputs(const fs::path& folder) {
  Json causes = Json::array();
  try {
    for (const JsonInput& group : JsonInput::read(folder / "summary.json")["failures"].elements()) {
      causes.push_back({{"cause", group["cause"].text()},
                        {"count", group["count"].number()},
                        {"example", group["examples"].elements().at(0)["input"].text()}});
    }
    return causes;
  } catch (const std::exception&) {
    return Json::array();  // no summary, or some other program's
  }
}

}  // namespace

fs::path write_dataset_page(const fs::path& folder) {
  const std::vector<fs::path> files = find_results(folder);
  const Json unsolved = unsolved_inputs(folder);
  if (files.empty() && unsolved.empty()) {
    throw InputError(folder, "holds no calib_ba.json or robot_state.json",
                     "Give the --out of calibrate, pose or nightly, or one result's folder");
  }
  std::vector<fs::path> inputs(files.size());
  parallel_for(files.size(), [&](std::size_t i) { inputs[i] = input_or_none(files[i]); });
  const fs::path dataset = folder_above_all(inputs);
  std::vector<std::string> rows(files.size());
  parallel_for(files.size(), [&](std::size_t i) {
    rows[i] = result_row(files[i], folder, inputs[i].empty() ? Place() : place_of(inputs[i], dataset));
  });
  const Json about{{"name", folder_name(folder)},
                   {"dataset", dataset.string()},
                   {"time", std::time(nullptr)},
                   {"unsolved", unsolved}};
  const Json data{{"about", about}, {"rows", packed_bytes(fmt::format("[{}]", fmt::join(rows, ",")))}};
  write_page(folder, "dataset.html", json_line(data));
  return folder / kReportPage;
}

}  // namespace rigfit::report
