#pragma once

#include <functional>

#include "service/jobs/job.h"

// Recognises the inputs of a dataset that has moved, or is mounted elsewhere, so that they keep their results.
namespace rigfit::batch {

// How an input's last run ended.
struct LastRun {
  bool failed = false;
  ResultFacts result;
  Footprint footprint;
};

struct Move {
  std::string from;
  Input to;
  Footprint footprint;  // which shows a change if the input has to be solved again all the same
};

struct MoveLedger {
  std::function<LastRun(const std::string& gone)> look_up;
  std::function<void(const std::vector<Move>&)> store;
};

// An input is new only by its path if it holds the files of one that is gone, under the same name. So is one that has
// changed, if others have moved in the same way. Their results' folders are told of the new paths.
void follow_moves(const std::vector<const Input*>& newcomers, const std::vector<std::string>& gone,
                  const std::string& out, const MoveLedger& ledger);

}  // namespace rigfit::batch
