#pragma once

#include <span>

#include "core/io/export/exported_result.h"
#include "core/io/streamed_file.h"

// The results must outlive the sources that these return.
namespace rigfit {

// In the form of DROID's cam2base_extrinsic_superset.json. Its loaders take for granted that an entry has an exterior
// camera, so DROID episodes that have only their wrist mount go into a text of their own, which is null without any.
TextSource release_text(std::span<const ExportedResult> results);
TextSource wrist_only_release_text(std::span<const ExportedResult> results);

// In the form of the release's intrinsics.json; null if no camera has a lens.
TextSource intrinsics_text(std::span<const ExportedResult> results);

// CSV, with a line for each camera.
TextSource camera_table(std::span<const ExportedResult> results);

}  // namespace rigfit
