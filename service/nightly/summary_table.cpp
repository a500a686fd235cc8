#include "service/nightly/summary_table.h"

#include <fmt/format.h>

#include <cmath>

namespace rigfit::batch {
namespace {

std::string cell(std::string text) {
  // A spreadsheet would run a cell that starts with one of these as a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string cell(double number) { return std::isnan(number) ? "" : fmt::format("{:.3f}", number); }

}  // namespace

// In DROID the lab's folder holds success/ and failure/. Elsewhere the first folder under the dataset stands for it.
Place place_of(const std::string& path, const std::filesystem::path& dataset) {
  const std::filesystem::path inside = std::filesystem::path(path).lexically_relative(dataset);
  Place place{inside, inside.has_parent_path() ? *inside.begin() : dataset.filename()};
  std::filesystem::path above;
  for (const std::filesystem::path& name : std::filesystem::path(path).parent_path()) {
    if (name == "success" || name == "failure") place.lab = above;
    above = name;
  }
  return place;
}

std::string table_header() {
  return "input,kind,lab,uuid,scene_id,state,change,camera,serial,verdict,shift_mm,shift_deg,sigma_mm,sigma_deg,result,"
         "error\n";
}

std::string table_rows(const Record& record, const Place& place) {
  const ResultFacts& result = record.result;
  const char* state = !record.error.empty() ? "failed" : result.trusted ? "done" : "done_untrusted";
  const std::string front =
      fmt::format("{},{},{},{},{},{},{},", cell(place.input), name_of(record.kind), cell(place.lab), cell(result.uuid),
                  cell(result.scene_id), state, record.change);
  const std::string back = fmt::format(",{},{}\n", cell(result.file), cell(record.error));
  std::string rows;
  for (const CameraFacts& camera : result.cameras) {
    rows +=
        fmt::format("{}{},{},{},{},{},{},{}{}", front, cell(camera.name), cell(camera.serial), camera.verdict,
                    cell(camera.shift_mm), cell(camera.shift_deg), cell(camera.sigma_mm), cell(camera.sigma_deg), back);
  }
  return rows.empty() ? front + ",,,,,," + back : rows;
}

}  // namespace rigfit::batch
