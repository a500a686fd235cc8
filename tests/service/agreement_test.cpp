#include "service/nightly/agreement.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

namespace rigfit::batch {
namespace {

TEST_CASE("a scene's agreement says how many of its poses are only fair, and leaves out the weak") {
  Agreement agreement;
  for (const auto& [verdict, x] : {std::pair("good", 0.0), {"good", 0.002}, {"fair", 0.027}, {"weak", 0.5}}) {
    agreement.add(verdict, {.scene_id = "7", .cameras = {{.verdict = verdict, .pose = {x, 0, 0, 0, 0, 0, 1}}}});
  }
  const std::vector<CameraAgreement> cameras = agreement.measure();
  REQUIRE(cameras.size() == 1);
  CHECK(cameras[0].episodes == 3);
  CHECK(cameras[0].fair_episodes == 1);
  CHECK(cameras[0].farthest == "fair");
  CHECK_THAT(cameras[0].max_mm, Catch::Matchers::WithinAbs(25, 1e-3));
}

}  // namespace
}  // namespace rigfit::batch
