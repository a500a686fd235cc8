#include "core/io/files.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/io/result_folder.h"
#include "rigfit/error.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("an atomic write replaces the file and leaves nothing else") {
  const ScratchFolder folder;
  write_file_atomically(folder / "new/result", "first");
  write_file_atomically(folder / "new/result", "second");
  CHECK_FALSE(create_file_atomically(folder / "new/result", "third"));
  CHECK(read_file(folder / "new/result", 100) == "second");
  CHECK(std::distance(fs::directory_iterator(folder / "new"), {}) == 1);
}

TEST_CASE("a file that is missing, a folder or too large is bad input") {
  const ScratchFolder folder;
  CHECK_THROWS_AS(read_file(folder / "absent", 100), InputError);
  CHECK_THROWS_AS(read_file(folder.path(), 100), InputError);
  CHECK_THROWS_WITH(read_file(folder.write("large", "12345"), 4), ContainsSubstring("large: is larger than"));
}

TEST_CASE("two inputs with one name get two result folders, and keep them") {
  const ScratchFolder folder;
  const fs::path first = folder.write("a/input", "").parent_path();
  const fs::path second = folder.write("b/input", "").parent_path();
  claim_result_folder(folder / "out", "name", first);
  const fs::path later = claim_result_folder(folder / "out", "name", second);
  CHECK(claim_result_folder(folder / "out", "name", first / ".") == folder / "out/name");
  CHECK(later.filename().string().starts_with("name-"));
  fs::remove_all(folder / "out/name");
  CHECK(claim_result_folder(folder / "out", "name", second) == later);
}

TEST_CASE("an input is never its own result folder") {
  const ScratchFolder folder;
  const fs::path input = folder.write("scene/photo.png", "").parent_path();
  CHECK(claim_result_folder(folder.path(), "scene", input).filename().string().starts_with("scene-"));
  CHECK(std::distance(fs::directory_iterator(input), {}) == 1);
}

TEST_CASE("no name leads outside the output folder") {
  const ScratchFolder folder;
  for (const std::string& name : std::vector<std::string>{"../up", "/etc", "..", ".", "", std::string(999, 'x')}) {
    const fs::path claimed = claim_result_folder(folder / "out", name, folder.path());
    CHECK(fs::canonical(claimed).parent_path() == fs::canonical(folder / "out"));
  }
}

}  // namespace rigfit::test
