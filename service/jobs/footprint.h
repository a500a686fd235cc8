#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "core/io/input_log.h"
#include "service/jobs/job.h"

namespace rigfit::batch {

Footprint footprint_of(const InputLog& log, const std::string& input);

// Whether the result's file is missing, or something else has written it since.
bool has_changed(const ResultFacts& result, const std::string& out);

// Compares footprints with the disk. Neighbours share most files outside their own folders, and it looks at each once.
class FootprintCheck {
 public:
  bool has_changed(const Footprint& footprint, const std::string& input);

 private:
  std::unordered_map<std::string, FileStamp> outside_;
};

// Calls `body` for 0 to count - 1 on the available threads, with one check for each run of neighbours.
void check_in_parallel(std::size_t count, const std::function<void(std::size_t, FootprintCheck&)>& body);

// The inputs in parts whose stored footprints take a few megabytes.
std::vector<std::span<const Input>> in_parts(std::span<const Input> inputs);

}  // namespace rigfit::batch
