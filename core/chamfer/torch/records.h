#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <vector>

// Between vectors of records that hold only floats, and tensors with a row for each record.
namespace rigfit::chamfer {

template <class Record>
constexpr std::int64_t kFloatsIn = sizeof(Record) / sizeof(float);

template <class Record>
at::Tensor tensor_of(const std::vector<Record>& records, const at::TensorOptions& options) {
  const at::Tensor host = at::from_blob(const_cast<Record*>(records.data()), {std::ssize(records), kFloatsIn<Record>});
  return host.to(options, /*non_blocking=*/false, /*copy=*/true);
}

template <class Record>
std::vector<Record> records_of(const at::Tensor& tensor) {
  const at::Tensor host = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  const auto* first = static_cast<const Record*>(host.const_data_ptr());
  return {first, first + host.size(0)};
}

}  // namespace rigfit::chamfer
