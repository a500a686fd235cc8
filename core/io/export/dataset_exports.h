#pragma once

#include <span>

#include "core/io/export/exported_result.h"

namespace rigfit {

// In the form of DROID's cam2base_extrinsic_superset.json. Its loaders take for granted that an entry has an exterior
// camera, so DROID episodes that have only their wrist mount go into a text of their own, which may be empty.
struct ReleaseTexts {
  std::string main;
  std::string wrist_only;
};
ReleaseTexts release_texts(std::span<const ExportedResult> results);

// CSV, with a line for each camera.
std::string camera_table(std::span<const ExportedResult> results);

}  // namespace rigfit
