#include "core/io/stray_files.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/base/text.h"

namespace rigfit {

bool is_stray(const std::string& name) {
  // The bins and snapshots among these hold whole sessions, which are no longer the dataset's.
  constexpr std::array<std::string_view, 11> kNames{
      "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information", "__macosx", "lost+found", "@eadir",
      "#recycle",  "#snapshot",   "@recycle",     "@recently-snapshot"};
  return name.starts_with('.') || std::ranges::count(kNames, lower_case(name)) > 0;
}

}  // namespace rigfit
