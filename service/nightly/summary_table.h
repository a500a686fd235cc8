#pragma once

#include "core/io/place.h"
#include "service/nightly/state.h"

namespace rigfit::batch {

// The lines of summary.csv: one for each camera, or one for an input that has none.
std::string table_header();
std::string table_rows(const Record& record, const Place& place);

}  // namespace rigfit::batch
