#pragma once

#include <span>

#include "scenarios/jit/tensor.hpp"

/// Arithmetic on tensors, and the only code that sees Eigen. Each kernel returns a new tensor that
/// is outside any backward graph, and throws std::invalid_argument if the sizes do not fit.
namespace tare::jit::kernels {

/// `other` has the sizes of `self`, or is one row that applies to each of its rows.
Tensor add(const Tensor& self, const Tensor& other, float alpha = 1);
Tensor mul(const Tensor& self, const Tensor& other);
/// Undoes that broadcast for a gradient: adds up rows until `sizes` is left.
Tensor sum_to(const Tensor& self, const Dims& sizes);

Tensor scale(const Tensor& self, float factor);
Tensor clamp(const Tensor& self, float low, float high);
Tensor sigmoid(const Tensor& self);
Tensor tanh(const Tensor& self);
Tensor sigmoid_backward(const Tensor& gradient, const Tensor& output);
Tensor tanh_backward(const Tensor& gradient, const Tensor& output);
Tensor sum(const Tensor& self);

Tensor mm(const Tensor& self, const Tensor& other);
Tensor bmm(const Tensor& self, const Tensor& other);

Tensor cat(std::span<const Tensor> parts, std::size_t dim);
Tensor narrow(const Tensor& self, std::size_t dim, std::size_t start, std::size_t length);
/// Zeros of `sizes`, with `gradient` where narrow() took its part from.
Tensor narrow_backward(const Tensor& gradient, const Dims& sizes, std::size_t dim,
                       std::size_t start);

}  // namespace tare::jit::kernels
