#include <cmath>
#include <utility>

#include "scenarios/jit/function_builder.hpp"
#include "scenarios/models/models.hpp"

namespace tare::scenarios {

Workload make_lstm(const LstmSize& size) {
    using jit::Tensor;
    using Slot = jit::FunctionBuilder::Slot;
    std::mt19937 random{3};
    // The usual scale, which keeps the gates away from saturation and the gradients alive.
    const float deviation = 1 / std::sqrt(static_cast<float>(size.hidden));
    const auto weight = [&](const jit::Dims& sizes) {
        return jit::with_gradient(Tensor::normal(sizes, random, deviation));
    };
    const std::size_t gate_count = 4 * size.hidden;
    const std::vector<Tensor> weights{weight({gate_count, size.input}),
                                      weight({gate_count, size.hidden}), weight({gate_count}),
                                      weight({gate_count})};

    const jit::TypePtr& tensor = jit::simple_type(jit::TypeKind::tensor);
    jit::FunctionBuilder f{{"lstm", {{"x", tensor}, {"h", tensor}, {"c", tensor}}}};
    const auto part = [&](Slot whole, std::int64_t dim, std::size_t index, std::size_t length) {
        return f.call("aten::narrow", {whole},
                      {{"dim", dim},
                       {"start", static_cast<std::int64_t>(index * length)},
                       {"length", static_cast<std::int64_t>(length)}});
    };
    const Slot w_ih = f.call("aten::transpose", {f.constant(weights[0])});
    const Slot w_hh = f.call("aten::transpose", {f.constant(weights[1])});
    const Slot b_ih = f.constant(weights[2]);
    const Slot b_hh = f.constant(weights[3]);
    Slot h = f.argument("h");
    Slot c = f.argument("c");
    for (std::size_t step = 0; step < size.steps; ++step) {
        const Slot x = part(f.argument("x"), 0, step, size.batch);
        Slot gates =
            f.call("aten::add", {f.call("aten::mm", {x, w_ih}), f.call("aten::mm", {h, w_hh})});
        gates = f.call("aten::add", {f.call("aten::add", {gates, b_ih}), b_hh});
        const Slot in = f.call("aten::sigmoid", {part(gates, 1, 0, size.hidden)});
        const Slot forget = f.call("aten::sigmoid", {part(gates, 1, 1, size.hidden)});
        const Slot cell = f.call("aten::tanh", {part(gates, 1, 2, size.hidden)});
        const Slot out = f.call("aten::sigmoid", {part(gates, 1, 3, size.hidden)});
        c = f.call("aten::add",
                   {f.call("aten::mul", {forget, c}), f.call("aten::mul", {in, cell})});
        h = f.call("aten::mul", {out, f.call("aten::tanh", {c})});
    }
    const Slot result = f.tuple({f.call("aten::sum", {h}), h, c});

    return {.function = std::move(f).finish(result),
            .arguments = {Tensor::normal({size.steps * size.batch, size.input}, random),
                          Tensor::normal({size.batch, size.hidden}, random),
                          Tensor::normal({size.batch, size.hidden}, random)},
            .weights = weights,
            .runs_backward = true};
}

}  // namespace tare::scenarios
