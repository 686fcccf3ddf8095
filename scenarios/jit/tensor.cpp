#include "scenarios/jit/tensor.hpp"

#include <utility>

namespace tare::jit {
namespace {

Dims row_major_strides(const Dims& sizes) {
    Dims strides = sizes;
    for (std::size_t dim = 0; dim < sizes.rank(); ++dim) {
        strides[dim] = sizes.product(dim + 1);
    }
    return strides;
}

bool is_row_major(const Dims& sizes, const Dims& strides) {
    std::size_t expected = 1;
    for (std::size_t dim = sizes.rank(); dim-- > 0; expected *= sizes[dim]) {
        if (sizes[dim] != 1 && strides[dim] != expected) {
            return false;
        }
    }
    return true;
}

}  // namespace

Tensor::Tensor(Storage storage, const Dims& sizes, const Dims& strides)
    : impl_{std::make_shared<Impl>(
          Impl{std::move(storage), sizes, strides, is_row_major(sizes, strides), nullptr})} {}

Tensor Tensor::uninitialized(const Dims& sizes) {
    // NOLINTNEXTLINE(*-avoid-c-arrays)
    return {std::make_shared_for_overwrite<float[]>(std::max<std::size_t>(1, sizes.product())),
            sizes, row_major_strides(sizes)};
}

Tensor Tensor::full(const Dims& sizes, float value) {
    Tensor tensor = uninitialized(sizes);
    std::ranges::fill(tensor.values(), value);
    return tensor;
}

Tensor Tensor::normal(const Dims& sizes, std::mt19937& random, float deviation) {
    Tensor tensor = uninitialized(sizes);
    std::normal_distribution<float> distribution{0, deviation};
    std::ranges::generate(tensor.values(), [&] { return distribution(random); });
    return tensor;
}

Tensor Tensor::detached() const { return {impl_->storage, sizes(), strides()}; }

Tensor Tensor::reshaped(const Dims& new_sizes) const {
    if (new_sizes.product() != sizes().product()) {
        throw std::invalid_argument{"reshape: the number of elements must stay the same"};
    }
    return {contiguous().impl_->storage, new_sizes, row_major_strides(new_sizes)};
}

Tensor Tensor::transposed(std::size_t first, std::size_t second) const {
    if (std::max(first, second) >= sizes().rank()) {
        throw std::invalid_argument{"transpose: the tensor has no such dimension"};
    }
    Dims new_sizes = sizes();
    Dims new_strides = strides();
    std::swap(new_sizes[first], new_sizes[second]);
    std::swap(new_strides[first], new_strides[second]);
    return {impl_->storage, new_sizes, new_strides};
}

Tensor Tensor::contiguous() const {
    if (is_contiguous()) {
        return *this;
    }
    Tensor copy = uninitialized(sizes());
    const std::span<const float> from = values();
    std::array<std::size_t, Dims::max_rank> index{};
    std::size_t offset = 0;
    for (float& value : copy.values()) {
        value = from[offset];
        for (std::size_t dim = sizes().rank(); dim-- > 0;) {
            offset += strides()[dim];
            if (++index[dim] < sizes()[dim]) {
                break;
            }
            offset -= strides()[dim] * std::exchange(index[dim], 0);
        }
    }
    return copy;
}

}  // namespace tare::jit
