#pragma once

#include <map>
#include <set>

#include "service/jobs/job.h"

// What a supervisor learns about its GPUs and output folders from how jobs end.
namespace rigfit::batch {

// A job that kills a worker may be at fault itself, so a card is blamed only once that job has been solved after all.
class CardHealth {
 public:
  void suspect(int card, JobId job) { suspects_.emplace(job, card); }
  void blame(int card) { faults_[card] += 1; }
  void credit(int card);

  // Blames the cards that it died on, if it was solved.
  void close_case(JobId job, bool solved);

  bool keeps_faulting(int card) const;

 private:
  std::multimap<JobId, int> suspects_;
  std::map<int, double> faults_;
};

// Holds back the jobs of a folder that cannot be written, for longer each time.
class OutputHealth {
 public:
  // Returns false if the folder is being held back already.
  bool note_failure(const std::string& folder, double now);
  void note_success(const std::string& folder) { pauses_.erase(folder); }

  std::vector<std::string> held_back(double now) const;
  // Whether any that is held back has failed only briefly so far.
  bool may_recover_soon(double now) const;

 private:
  struct Pause {
    int round = 0;
    double until = 0;
  };
  std::map<std::string, Pause> pauses_;
};

}  // namespace rigfit::batch
