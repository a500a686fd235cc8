#pragma once

#include "service/nightly/state.h"

namespace rigfit::batch {

// Writes summary.json and summary.csv into `out`, and prints the counts. Returns false if any input failed.
bool write_summary(State& state, const std::vector<Unlisted>& unlisted, const std::filesystem::path& dataset,
                   const std::filesystem::path& out);

}  // namespace rigfit::batch
