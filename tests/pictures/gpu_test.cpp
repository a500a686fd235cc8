#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/fit/normal_equations.h"
#include "core/search/pictures/picture_search.h"
#include "core/terms/pictures/track_term.h"
#include "tests/depth/instruction_sets.h"
#include "tests/pictures/filmed_camera.h"

namespace rigfit::test {
namespace {

using namespace pictures;

TEST_CASE("the kernels and every instruction set sum tracks and outlines alike", "[gpu]") {
  SessionRecipe recipe = video_recipe(51);
  recipe.rows = 24;
  const FilmedCamera filmed(recipe, GENERATE(kExo1, kWrist));
  const bool of_tracks = GENERATE(true, false);
  const Stage stage{GENERATE(0.0, 0.03)};
  Parameters parameters = filmed.true_parameters();
  add_lens(parameters, filmed.footage.camera, 0.01, 0.01);
  parameters.apply(Eigen::VectorXd::Constant(parameters.size(), 0.0005));
  const auto equations_on = [&](Summer& summer) {
    TrackTerm tracks(filmed.subject_on(summer), 0.04);
    OutlineTerm outline(filmed.subject_on(summer), stills_of(filmed.footage, 6), parameters, stage.reach);
    return sum_factors((of_tracks ? static_cast<Term&>(tracks) : outline).linearise(parameters, stage), parameters);
  };
  const NormalEquations kernels = equations_on(*make_cuda_summer(0));
  REQUIRE(kernels.hessian.diagonal().head<6>().minCoeff() > 10);
  const Eigen::VectorXd scale = (kernels.hessian.diagonal().array() + 1).rsqrt();
  on_each_instruction_set([&] {
    const NormalEquations cpu = equations_on(*filmed.summer);
    CHECK((scale.asDiagonal() * (cpu.hessian - kernels.hessian) * scale.asDiagonal()).cwiseAbs().maxCoeff() < 0.01);
    CHECK(scale.cwiseProduct(cpu.gradient - kernels.gradient).cwiseAbs().maxCoeff() < 0.05);  // sigmas
  });
}

TEST_CASE("a camera is found in its pictures with the kernels", "[gpu]") {
  const FilmedCamera filmed(video_recipe(52), kWrist);
  const std::unique_ptr<Summer> gpu = make_cuda_summer(0);
  const PictureSearch search = search_pictures(filmed.subject_on(*gpu), {});
  REQUIRE(search.found);
  CHECK(filmed.error_of(search.found->parameters).distance < 0.006);
}

}  // namespace
}  // namespace rigfit::test
