#pragma once

#include <memory>
#include <random>
#include <span>

#include "scenarios/jit/dims.hpp"

namespace tare::jit {

struct Node;

/// A handle to float32 values on the CPU, in row-major order or as a transposed view of them.
/// Copies share everything. A default-made tensor is undefined.
class Tensor {
public:
    Tensor() = default;

    static Tensor uninitialized(const Dims& sizes);
    static Tensor full(const Dims& sizes, float value);
    static Tensor normal(const Dims& sizes, std::mt19937& random, float deviation = 1);

    [[nodiscard]] bool defined() const noexcept { return impl_ != nullptr; }
    [[nodiscard]] const Dims& sizes() const noexcept { return impl_->sizes; }
    [[nodiscard]] const Dims& strides() const noexcept { return impl_->strides; }
    [[nodiscard]] bool is_contiguous() const noexcept { return impl_->contiguous; }
    /// In storage order.
    [[nodiscard]] std::span<float> values() const noexcept {
        return {impl_->storage.get(), impl_->sizes.product()};
    }

    /// These share the values, and are outside any backward graph.
    [[nodiscard]] Tensor detached() const;
    [[nodiscard]] Tensor reshaped(const Dims& sizes) const;
    [[nodiscard]] Tensor transposed(std::size_t first, std::size_t second) const;

    /// This tensor if it is row-major, or else a row-major copy.
    [[nodiscard]] Tensor contiguous() const;

    /// Where this tensor's gradient goes; null if it needs none.
    [[nodiscard]] const std::shared_ptr<Node>& node() const noexcept { return impl_->node; }
    void set_node(std::shared_ptr<Node> node) noexcept { impl_->node = std::move(node); }

private:
    using Storage = std::shared_ptr<float[]>;  // NOLINT(*-avoid-c-arrays): the size is dynamic.

    struct Impl {
        Storage storage;
        Dims sizes;
        Dims strides;
        bool contiguous;
        std::shared_ptr<Node> node;
    };

    Tensor(Storage storage, const Dims& sizes, const Dims& strides);

    std::shared_ptr<Impl> impl_;
};

}  // namespace tare::jit
