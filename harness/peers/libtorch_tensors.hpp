#pragma once

#include <ATen/ATen.h>

#include <vector>

#include "scenarios/workload.hpp"

/// A scenario's tensors, as libtorch's.
namespace tare::scenarios {

using Tensors = std::vector<at::Tensor>;

inline at::Tensor libtorch_copy(const jit::Tensor& ours) {
    const jit::Tensor ordered = ours.contiguous();
    const std::vector<std::int64_t> sizes{ordered.sizes().begin(), ordered.sizes().end()};
    return at::from_blob(ordered.values().data(), sizes).clone();
}

inline Tensors libtorch_arguments(const Workload& workload) {
    Tensors arguments;
    for (const jit::Value& value : workload.arguments) {
        arguments.push_back(libtorch_copy(std::get<jit::Tensor>(value)));
    }
    return arguments;
}

inline Tensors libtorch_weights(const Workload& workload) {
    Tensors weights;
    for (const jit::Tensor& weight : workload.weights) {
        weights.push_back(libtorch_copy(weight).set_requires_grad(workload.runs_backward));
    }
    return weights;
}

}  // namespace tare::scenarios
