#include "core/fit/factor.h"

#include <algorithm>
#include <stdexcept>

namespace rigfit {
namespace {

void require(bool condition) {
  if (!condition) throw std::logic_error("a factor's sizes do not fit its blocks or Chain's limits");
}

}  // namespace

// A plain column and a pose's six are by far the commonest, and their fixed sizes unroll.
double Chain::Entry::of(const double* row) const {
  if (count == 1) return shares[0] * row[first];
  if (count == 6) return Vector6::Map(shares.data()).dot(Vector6::Map(row + first));
  return Eigen::VectorXd::Map(shares.data(), count).dot(Eigen::VectorXd::Map(row + first, count));
}

// Returns the block's size, or 0 if there is no such block.
int Chain::list(const BlockName& name) {
  constexpr std::size_t kUsualBlocks = 12;
  const std::optional<int> block = parameters_.find(name);
  if (!block) return 0;
  blocks_.reserve(kUsualBlocks);
  blocks_.push_back(*block);
  const int size = parameters_.blocks()[*block].size();
  require(unknowns_ + size <= kMaxUnknowns);
  return size;
}

void Chain::add(const BlockName& name, int first) {
  for (int i = 0, size = list(name); i < size; ++i) {
    Entry& entry = entries_[unknowns_++];
    entry.first = first + i;
    entry.count = 1;
    entry.shares[0] = 1;
  }
}

void Chain::add(const BlockName& name, int first, const Eigen::Ref<const Eigen::MatrixXd>& by_block) {
  for (int i = 0, size = list(name); i < size; ++i) {
    require(by_block.cols() == size && by_block.rows() <= kMaxColumns);
    Entry& entry = entries_[unknowns_++];
    entry.first = first;
    entry.count = int(by_block.rows());
    std::copy_n(by_block.col(i).data(), entry.count, entry.shares.begin());
  }
}

Factor Chain::factor(const Eigen::Ref<const Eigen::MatrixXd>& products, int residual_column, Groups groups,
                     double weight) const {
  require(products.rows() <= kMaxColumns);
  Factor result{blocks_, Eigen::MatrixXd(unknowns_, unknowns_), Eigen::VectorXd(unknowns_), groups};
  Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMaxColumns> half;  // the products of one unknown with each column
  for (int b = 0; b < unknowns_; ++b) {
    const Entry& entry = entries_[b];
    require(entry.first + entry.count <= products.cols());
    half = weight * entry.shares[0] * products.col(entry.first);
    for (int i = 1; i < entry.count; ++i) half += weight * entry.shares[i] * products.col(entry.first + i);
    for (int a = 0; a <= b; ++a) result.hessian(a, b) = result.hessian(b, a) = entries_[a].of(half.data());
    result.gradient[b] = half[residual_column];
  }
  return result;
}

}  // namespace rigfit
