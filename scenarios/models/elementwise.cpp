#include <utility>

#include "scenarios/jit/function_builder.hpp"
#include "scenarios/models/models.hpp"

namespace tare::scenarios {

Workload make_elementwise() {
    using jit::Tensor;
    constexpr int rounds = 32;
    const jit::Dims sizes{1, 16};
    std::mt19937 random{1};
    const std::vector<Tensor> weights{Tensor::normal(sizes, random, 0.2F),
                                      Tensor::normal(sizes, random)};

    jit::FunctionBuilder f{{"elementwise", {{"x", jit::simple_type(jit::TypeKind::tensor)}}}};
    const auto gain = f.constant(weights[0]);
    const auto bias = f.constant(weights[1]);
    auto x = f.argument("x");
    for (int round = 0; round < rounds; ++round) {
        const auto affine = f.call("aten::add", {f.call("aten::mul", {x, gain}), bias});
        x = f.call("aten::add", {f.call("aten::tanh", {affine}), x}, {{"alpha", 0.5}});
    }
    const auto result = f.tuple({x});
    return {.function = std::move(f).finish(result),
            .arguments = {Tensor::normal(sizes, random)},
            .weights = weights};
}

}  // namespace tare::scenarios
