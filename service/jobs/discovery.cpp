#include "service/jobs/discovery.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/markers/scene_folder.h"
#include "service/jobs/messages.h"

namespace rigfit::batch {
namespace {

namespace fs = std::filesystem;

// What a folder's names say about it.
struct Listing {
  void add_file(const std::string& name) {
    if (name == "trajectory.h5" || name == "session.json") session = true;
    if (name.starts_with("metadata_") && name.ends_with(".json")) metadata = true;
    const auto add_stem = [&](std::set<std::string>& stems, std::initializer_list<std::string_view> suffixes) {
      for (const std::string_view suffix : suffixes) {
        if (name.ends_with(suffix)) stems.insert(name.substr(0, name.size() - suffix.size()));
      }
    };
    add_stem(photos, {".png", ".jpg", ".jpeg", markers::kDetectionSuffix});
    add_stem(lenses, {".npz", ".yaml", ".yml"});
  }

  // A folder above other inputs may well hold a picture and a YAML file, so it takes more to count as a scene.
  bool is_scene(bool holds_inputs) const {
    if (!holds_inputs) return !photos.empty() && !lenses.empty();
    return std::ranges::any_of(photos, [&](const std::string& stem) { return lenses.contains(stem); });
  }

  bool session = false;
  bool metadata = false;
  std::set<std::string> photos;
  std::set<std::string> lenses;
  std::map<std::string, bool> folders;  // whether each is a symbolic link
};

Listing list(const std::string& folder) {
  Listing listing;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.')) continue;
    if (std::error_code broken_link; entry.is_directory(broken_link)) {
      listing.folders[name] = entry.is_symlink();
    } else {
      listing.add_file(lower_case(name));
    }
  }
  if (error) warn(folder + " is left out, because it cannot be listed: " + error.message());
  return listing;
}

std::string child(const std::string& folder, const std::string& name) {
  return (folder == "/" ? folder : folder + "/") + name;
}

[[noreturn]] void refuse_as_output(const fs::path& out, const std::string& what) {
  throw InputError(out, "is " + what + ", and inputs are never written to", "Give another --out");
}

// The search leaves the output folder out, so an input there would go missing without a word.
void expect_no_input_at(const fs::path& out) {
  if (std::error_code error; !fs::is_directory(out, error)) return;
  const Listing listing = list(out);
  if (listing.session || listing.is_scene(true)) refuse_as_output(out, listing.session ? "a session" : "a scene");
}

class Search {
 public:
  explicit Search(std::string out) : out_(std::move(out)) {}

  // Returns whether the folder is an input or holds any.
  bool visit(const std::string& path, const std::string& real_path) {
    const auto [entry, is_new] = visited_.emplace(real_path, false);
    bool& found = entry->second;
    if (!is_new) return found;
    const Listing listing = list(path);
    if (listing.session) return found = add(Kind::session, path, real_path);
    for (const auto& [name, is_link] : listing.folders) {
      const std::string real = is_link ? fs::canonical(child(path, name)).string() : child(real_path, name);
      if (real != out_ && visit(child(path, name), real)) found = true;
    }
    // An episode that has lost its trajectory should fail by name, not go missing.
    if (listing.metadata && !found) return found = add(Kind::session, path, real_path);
    if (listing.is_scene(found)) found = add(Kind::scene, path, real_path);
    return found;
  }

  std::vector<Input> inputs;

 private:
  bool add(Kind kind, const std::string& path, const std::string& real_path) {
    inputs.push_back({kind, path, real_path});
    return true;
  }

  std::string out_;
  std::unordered_map<std::string, bool> visited_;
};

}  // namespace

fs::path whole_path(const fs::path& path) {
  const fs::path absolute = fs::current_path() / path;
  const bool goes_up = std::ranges::count(absolute, "..") > 0;  // after a link, only the file system knows where to
  return ((goes_up ? fs::weakly_canonical(absolute) : absolute) / "").lexically_normal().parent_path();
}

std::vector<Input> find_inputs(const std::vector<fs::path>& paths, const fs::path& out) {
  expect_no_input_at(out);
  Search search(out);
  for (const fs::path& given : paths) {
    fs::path folder = whole_path(given);
    Listing named_file;
    named_file.add_file(lower_case(folder.filename()));
    if (named_file.session) folder = folder.parent_path();
    if (std::error_code error; given.empty() || !fs::is_directory(folder, error)) {
      throw InputError(given, "is not a folder", "Give sessions, scenes, or folders that hold them");
    }
    const fs::path real = fs::canonical(folder);
    if (real == out) refuse_as_output(out, "the dataset itself");
    if (search.visit(folder, real)) continue;
    throw InputError(given, "holds no session or scene",
                     "A session's folder has trajectory.h5 or session.json, and a scene's has photos and a lens file");
  }
  return std::move(search.inputs);
}

}  // namespace rigfit::batch
