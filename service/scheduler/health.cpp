#include "service/scheduler/health.h"

#include <algorithm>
#include <cmath>

namespace rigfit::batch {
namespace {

constexpr double kToleratedFaults = 2;
constexpr double kForgivenByAJob = 0.01;
constexpr double kLongestPause = 30;
constexpr int kBriefRounds = 3;

}  // namespace

void CardHealth::credit(int card) { faults_[card] = std::max(0.0, faults_[card] - kForgivenByAJob); }

void CardHealth::close_case(JobId job, bool solved) {
  for (auto [entry, end] = suspects_.equal_range(job); solved && entry != end; ++entry) blame(entry->second);
  suspects_.erase(job);
}

bool CardHealth::keeps_faulting(int card) const {
  return faults_.contains(card) && faults_.at(card) > kToleratedFaults;
}

bool OutputHealth::note_failure(const std::string& folder, double now) {
  Pause& pause = pauses_[folder];
  if (now < pause.until) return false;
  pause.until = now + std::min(std::exp2(pause.round++), kLongestPause);
  return true;
}

std::vector<std::string> OutputHealth::held_back(double now) const {
  std::vector<std::string> folders;
  for (const auto& [folder, pause] : pauses_) {
    if (now < pause.until) folders.push_back(folder);
  }
  return folders;
}

bool OutputHealth::may_recover_soon(double now) const {
  return std::ranges::any_of(
      pauses_, [&](const auto& entry) { return now < entry.second.until && entry.second.round <= kBriefRounds; });
}

}  // namespace rigfit::batch
