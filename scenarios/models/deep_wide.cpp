#include <utility>

#include "scenarios/jit/function_builder.hpp"
#include "scenarios/models/models.hpp"

namespace tare::scenarios {

Workload make_deep_wide(std::size_t batch) {
    using jit::Tensor;
    constexpr std::size_t embedding = 32;
    constexpr std::size_t features = 50;
    std::mt19937 random{2};
    const std::vector<Tensor> weights{
        Tensor::normal({1, features}, random), Tensor::normal({1, features}, random),
        Tensor::normal({1, features + 1}, random), Tensor::normal({1}, random)};

    const jit::TypePtr& tensor = jit::simple_type(jit::TypeKind::tensor);
    jit::FunctionBuilder f{
        {"deep_wide", {{"ad_emb_packed", tensor}, {"user_emb", tensor}, {"wide", tensor}}}};
    const auto mu = f.constant(weights[0]);
    const auto sigma = f.constant(weights[1]);
    const auto fc_w = f.constant(weights[2]);
    const auto fc_b = f.constant(weights[3]);

    // It has a range for each operator that TorchScript reports, the inner ones too. Their names
    // are the long ones, which decide what copying a name costs.
    using Slot = jit::FunctionBuilder::Slot;
    const auto then = [&](Slot input, const char* name) { return f.call(name, {input}); };
    const auto transposed = [&](Slot input, std::int64_t dim0, std::int64_t dim1) {
        return then(f.call("aten::transpose", {input}, {{"dim0", dim0}, {"dim1", dim1}}),
                    "aten::as_strided");
    };
    const auto multiplied = [&](const char* name, Slot left, Slot right) {
        return f.call(name, {then(left, "aten::resolve_conj"), then(right, "aten::resolve_conj")});
    };

    const auto scaled = f.call("aten::mul", {f.call("aten::add", {f.argument("wide"), mu}), sigma});
    const auto wide =
        f.call("aten::clamp", {then(scaled, "aten::to")}, {{"min", 0.0}, {"max", 10.0}});
    const auto user = transposed(f.argument("user_emb"), 1, 2);
    const auto affinity = multiplied("aten::bmm", f.argument("ad_emb_packed"), user);
    const auto deep = then(then(affinity, "aten::flatten"), "aten::view");
    const auto joined = f.call("aten::cat", {f.list({deep, wide})}, {{"dim", 1L}});
    const auto product = multiplied("aten::mm", joined, transposed(then(fc_w, "aten::t"), 0, 1));
    const auto result = f.tuple({f.call("aten::sigmoid", {f.call("aten::add", {product, fc_b})})});

    return {.function = std::move(f).finish(result),
            .arguments = {Tensor::normal({batch, 1, embedding}, random),
                          Tensor::normal({batch, 1, embedding}, random),
                          Tensor::normal({batch, features}, random)},
            .weights = weights};
}

}  // namespace tare::scenarios
