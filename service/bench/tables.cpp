#include "service/bench/tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace rigfit::bench {
namespace {

std::string cell_of(const Json& value) {
  if (value.is_null()) return "-";
  if (value.is_string()) return value;
  if (!value.is_number_float()) return value.dump();
  const double number = value;
  return number >= 1e3 && number < 1e7 ? fmt::format("{:.0f}", number) : fmt::format("{:.4g}", number);
}

// A column for each key.
std::string table_of(const std::string& title, const Json& rows) {
  if (rows.empty()) return "";
  std::vector<std::string> lines(rows.size() + 1);
  for (const auto& column : rows.front().items()) {
    std::vector<std::string> cells{column.key()};
    for (const Json& row : rows) cells.push_back(cell_of(row[column.key()]));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      lines[i] += column.value().is_string() ? fmt::format("  {:<{}}", cells[i], width)
                                             : fmt::format("  {:>{}}", cells[i], width);
    }
  }
  return fmt::format("\n{}\n{}\n", title, fmt::join(lines, "\n"));
}

}  // namespace

std::string tables_of(const Json& report) {
  return table_of("Throughput, with each phase's time for one session", report["throughput"]) +
         table_of("The chamfer method against plain torch::cdist and topk", report["plain"]) +
         table_of("Kernels", report["kernels"]) +
         table_of("Depth from stereo pairs in memory", report.value("stereo", Json::array()));
}

}  // namespace rigfit::bench
