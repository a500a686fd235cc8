#pragma once

#include "service/nightly/state.h"

namespace rigfit::batch {

// An input's path from the dataset's folder, and the lab that this path shows.
struct Place {
  std::string input;
  std::string lab;
};

Place place_of(const std::string& path, const std::filesystem::path& dataset);

// The lines of summary.csv: one for each camera, or one for an input that has none.
std::string table_header();
std::string table_rows(const Record& record, const Place& place);

}  // namespace rigfit::batch
