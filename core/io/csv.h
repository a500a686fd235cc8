#pragma once

#include <string>

namespace rigfit {

// Text as one cell of a CSV file, which a spreadsheet shows as text.
std::string csv_cell(std::string text);

// A number with that many decimals; NaN leaves the cell empty.
std::string csv_cell(double number, int decimals = 3);

}  // namespace rigfit
