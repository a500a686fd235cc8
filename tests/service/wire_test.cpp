#include "service/jobs/wire.h"

#include <catch2/catch_test_macros.hpp>
#include <vector>

namespace rigfit::batch {
namespace {

struct Earlier {
  std::string path;
  int dropped = 0;
  std::vector<double> pose;

  static void fields(auto field) {
    field("path", &Earlier::path);
    field("dropped", &Earlier::dropped);
    field("pose", &Earlier::pose);
  }
};

struct Later {
  int added = 7;
  std::string path;
  std::vector<double> pose;

  static void fields(auto field) {
    field("added", &Later::added);
    field("path", &Later::path);
    field("pose", &Later::pose);
  }
};

}  // namespace

TEST_CASE("a record outlives fields that come and go") {
  const std::string path = std::string("caf\xE9\0", 5) + std::string(20'000, 'x');
  const auto later = decode<std::vector<Later>>(encode(std::vector<Earlier>{{}, {path, 3, {0, -1.5}}}));
  REQUIRE(later.size() == 2);
  CHECK((later[1].added == 7 && later[1].path == path && later[1].pose == std::vector{0, -1.5}));
  CHECK(decode<Later>(encode(Later{0})).added == 0);
  // The queue tells recipes apart by their bytes.
  CHECK(encode(Later{.path = "a"}) == encode(Earlier{.path = "a"}));
  CHECK(encode(Earlier{.path = "a"}) == "\4path\1a");
}

TEST_CASE("a record that is cut short or has no end is refused") {
  const std::string whole = encode(Earlier{std::string(200, 'x')});
  for (std::size_t size = 1; size < whole.size(); ++size) CHECK_THROWS(decode<Earlier>(whole.substr(0, size)));
  CHECK_THROWS(decode<Earlier>(std::string(20, '\xFF')));
}

}  // namespace rigfit::batch
