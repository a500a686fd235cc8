#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/io/digest.h"

// Whose a result is, and whether it still stands for that input. Whatever passes a result on asks here.
namespace rigfit {

struct ReadContext;

enum class Standing {
  current,
  gone,      // its input is out of reach, as on a disk that is not mounted, so nothing speaks for it or against it
  changed,   // a file that it was made from has other content
  failed,    // a later run on its input has
  replaced,  // its episode has a later result in the same output folder
};

struct Freshness {
  bool is_outdated() const { return standing > Standing::gone; }

  std::string file;
  std::string input;  // empty where the result's folder does not record it
  std::string uuid;   // for the caller to fill in, where the result has one
  Standing standing = Standing::current;
  std::string reason;  // continues a sentence that starts with the result
};

// All that one result shows by itself: never that it is replaced. Throws InputError if its folder cannot be read.
Freshness freshness_of(const std::filesystem::path& result_file, DigestCache& shared);

// Leaves one result for each input, and one for each episode that has left its old path.
void mark_replaced_among(const std::vector<Freshness*>& results);

template <class Result>
void mark_replaced(std::vector<Result>& results) {
  std::vector<Freshness*> all;
  all.reserve(results.size());
  for (Freshness& result : results) all.push_back(&result);
  mark_replaced_among(all);
}

// For after a result has been written from the files in the context's log.
void record_sources(const std::filesystem::path& result_file, const std::filesystem::path& input,
                    const ReadContext& reading, DigestCache& shared);

// The files that a result was made from and that have changed. For one with no record of them, it is those of
// `read_again` that were saved after it.
std::vector<std::filesystem::path> changed_sources(const std::filesystem::path& result_file,
                                                   const InputLog& read_again);

// Throws InputError if there are any.
void refuse_changed_sources(const std::filesystem::path& result_file,
                            const std::vector<std::filesystem::path>& changed);

// By their times. One in the future comes from a wrong clock, and tells nothing.
bool was_saved_after(const std::filesystem::path& file, const std::filesystem::path& other);

}  // namespace rigfit
