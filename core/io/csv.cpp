#include "core/io/csv.h"

#include <fmt/format.h>

#include <cmath>

namespace rigfit {

std::string csv_cell(std::string text) {
  // A spreadsheet would run a cell that starts with one of these as a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string csv_cell(double number, int decimals) {
  return std::isnan(number) ? "" : fmt::format("{:.{}f}", number, decimals);
}

}  // namespace rigfit
