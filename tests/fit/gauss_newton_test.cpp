#include <catch2/catch_test_macros.hpp>

#include "core/fit/rig_blocks.h"
#include "core/fit/uncertainty.h"

namespace rigfit::test {
namespace {

const BlockName kLevel{"level"};

// Measures one number several times, each in a group of its own.
class Readings : public Term {
 public:
  Readings(std::vector<double> values, double sigma) : values_(std::move(values)), sigma_(sigma) {}

  void add_blocks(Parameters& parameters) const override {
    parameters.add(vector_block(kLevel, Eigen::VectorXd::Constant(1, 1e4)));
  }

  std::vector<Factor> linearise(const Parameters& parameters, const Stage& /*stage*/) override {
    std::vector<Factor> factors;
    for (const double value : values_) {
      const Eigen::Vector2d row = Eigen::Vector2d(1, parameters.values<1>(kLevel)[0] - value) / sigma_;
      Chain chain(parameters);
      chain.add(kLevel, 0);
      chain.add({"absent"}, 0);
      factors.push_back(chain.factor(Eigen::Matrix2d(row * row.transpose()), 1, {int(factors.size()), kNoGroup}));
    }
    return factors;
  }

 private:
  std::vector<double> values_;
  double sigma_;
};

// Holds a camera to a pose along and about the axes of that pose, each with a weight.
class Anchor : public Term {
 public:
  Anchor(const Pose& pose, const Vector6& weights, double false_share = 0)
      : pose_(pose), weights_(weights), false_share_(false_share) {}

  std::vector<Factor> linearise(const Parameters& parameters, const Stage& stage) override {
    reaches.push_back(stage.reach);
    return factors(parameters, 1);
  }
  std::vector<Factor> false_stiffness(const Parameters& parameters) const override {
    return factors(parameters, false_share_);
  }

  std::vector<double> reaches;

 private:
  std::vector<Factor> factors(const Parameters& parameters, double weight) const {
    Eigen::Matrix<double, 6, 7> rows;
    rows << Matrix6::Identity(), step_of(pose_.inverse() * *parameters.pose(pose_block(0)));
    Chain chain(parameters);
    chain.add(pose_block(0), 0);
    return {chain.factor(Eigen::MatrixXd(rows.transpose() * weights_.asDiagonal() * rows), 6, {kNoGroup, kNoGroup},
                         weight)};
  }

  Pose pose_;
  Vector6 weights_;
  double false_share_;
};

const Pose kTruth = pose_from_xyz_rpy({0.5, -0.2, 0.7}, {0.3, -1, 2});

Parameters starting_at(const Pose& start) {
  Parameters parameters;
  add_pose(parameters, 0, start, start, {0.4, 0.3});
  return parameters;
}

TEST_CASE("terms are fitted together through the schedule, each with its own blocks") {
  Anchor anchor(kTruth, Vector6::Constant(1e8));
  Readings readings({1, 2, 6}, 1);
  const FitSummary fit = gauss_newton(starting_at(kTruth * pose_from_xyz_rpy({0.1, 0, 0.2}, {0.2, 0.1, 0})),
                                      std::array<Term*, 2>{&anchor, &readings}, {.approach = {{0.02}, {0.01}}});
  CHECK(gap_between(*fit.parameters.pose(pose_block(0)), kTruth).distance < 1e-6);
  CHECK(std::abs(fit.parameters.values<1>(kLevel)[0] - 3) < 1e-6);
  REQUIRE(fit.iterations < 4);
  std::vector<double> reaches{0.02, 0.01};
  reaches.resize(2 + fit.iterations);
  CHECK(anchor.reaches == reaches);
}

TEST_CASE("a mean's variance is the noise model's plus the standard error that its readings show") {
  Readings readings({1, 2, 6, 7}, 0.5);
  const std::array<Term*, 1> terms{&readings};
  const Uncertainty uncertainty(gauss_newton({}, terms, {}), terms);
  CHECK(std::abs(uncertainty.covariance(kLevel)(0, 0) - (0.25 / 4 + 26.0 / 3 / 4)) < 1e-6);
}

TEST_CASE("only true stiffness counts, and a direction with none is free and can be held at its start") {
  const Pose start = kTruth * pose_from_xyz_rpy({0.03, 0.02, 0});
  Anchor firm(kTruth, Vector6(0, 1e6, 1e6, 1e6, 1e6, 1e6), 0.5);
  Anchor noise(kTruth, Vector6(1e4, 0, 0, 0, 0, 0), 1);
  const std::array<Term*, 2> terms{&firm, &noise};
  const FitSummary loose = gauss_newton(starting_at(start), terms, {});
  const Uncertainty uncertainty(loose, terms);
  REQUIRE(uncertainty.free().cols() == 1);
  CHECK(moves_pose(uncertainty.free(), loose.parameters, pose_block(0)));
  const Eigen::MatrixXd covariance = uncertainty.covariance(pose_block(0));
  CHECK(std::abs(std::sqrt(covariance(0, 0)) - 0.4) < 1e-6);
  CHECK(std::abs(std::sqrt(covariance(1, 1)) - 0.002) < 1e-6);

  const FitSummary held = gauss_newton(loose.parameters, terms, {.held = uncertainty.free()});
  CHECK(gap_between(*held.parameters.pose(pose_block(0)), kTruth * pose_from_xyz_rpy({0.03, 0, 0})).distance < 1e-5);
}

TEST_CASE("a long-tailed prior lets a far value go, and a Gaussian one does not") {
  const auto fitted = [](double tail_freedom) {
    Parameters parameters;
    Block level = vector_block(kLevel, Eigen::VectorXd::Ones(1));
    level.tail_freedom = tail_freedom;
    parameters.add(level);
    Readings readings({20}, 1);
    return gauss_newton(parameters, std::array<Term*, 1>{&readings}, {.approach = {{}, {}, {}}})
        .parameters.values<1>(kLevel)[0];
  };
  CHECK(std::abs(fitted(0) - 10) < 1e-9);
  CHECK(fitted(4) > 19.5);
}

}  // namespace
}  // namespace rigfit::test
