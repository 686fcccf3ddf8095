#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <variant>

#include <tare/dtype.hpp>

#include "scenarios/jit/value.hpp"

/// How the runtime's values appear among a range's inputs.
namespace tare::jit {

[[gnu::always_inline]] inline void tare_describe(auto& inputs, const Tensor& tensor) {
    if (tensor.defined()) [[likely]] {
        const Dims& sizes = tensor.sizes();
        inputs.tensor(tare::Dtype::float32, std::span{sizes.begin(), sizes.rank()},
                      std::span{tensor.strides().begin(), sizes.rank()});
    } else {
        inputs.undefined_tensor();
    }
}

/// A member of a list. Operators take lists of tensors only.
void tare_describe(auto& inputs, const std::same_as<Value> auto& member) {
    const auto* const tensor = std::get_if<Tensor>(&member);
    tensor != nullptr ? inputs.add(*tensor) : inputs.add(None{});
}

/// An operator's arguments, each an input of its own.
struct Operands {
    std::span<const Value> values;
};

[[gnu::always_inline]] inline void tare_describe(auto& inputs, Operands operands) {
    for (const Value& value : operands.values) {
        if (const auto* tensor = std::get_if<Tensor>(&value)) {
            inputs.add(*tensor);
        } else if (const auto* whole = std::get_if<std::int64_t>(&value)) {
            inputs.add(*whole);
        } else if (const auto* real = std::get_if<double>(&value)) {
            inputs.add(*real);
        } else if (const auto* list = std::get_if<ListPtr>(&value)) {
            inputs.add((*list)->elements);
        } else {
            inputs.add(None{});
        }
    }
}

}  // namespace tare::jit
