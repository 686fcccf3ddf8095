#include <gmock/gmock.h>

#include "scenarios/jit/function_builder.hpp"
#include "scenarios/jit/interpreter.hpp"
#include "scenarios/jit/kernels.hpp"
#include "scenarios/probes.hpp"
#include "tests/profiler/decoded.hpp"

namespace tare::jit {
namespace {

using scenarios::NoProbe;
using testing::ElementsAre;

Tensor counting(const Dims& sizes) {
    Tensor tensor = Tensor::uninitialized(sizes);
    std::iota(tensor.values().begin(), tensor.values().end(), 1.0F);
    return tensor;
}

std::vector<float> values(const Tensor& tensor) {
    const Tensor ordered = tensor.contiguous();
    return {ordered.values().begin(), ordered.values().end()};
}

/// f(a, b) = op(a, b), where add has an alpha of 2.
Function binary(std::string_view op) {
    const TypePtr& tensor = simple_type(TypeKind::tensor);
    FunctionBuilder f{{"f", {{"a", tensor}, {"b", tensor}}}};
    const auto result = f.call(op, {f.argument("a"), f.argument("b")},
                               op == "aten::add" ? Keywords{{"alpha", 2.0}} : Keywords{});
    return std::move(f).finish(result);
}

TEST(Kernels, WorkOnTransposedViews) {
    const Tensor view = counting({2, 3}).transposed(0, 1);
    EXPECT_THAT(values(view), ElementsAre(1, 4, 2, 5, 3, 6));
    EXPECT_THAT(values(kernels::narrow(view, 0, 1, 2)), ElementsAre(2, 5, 3, 6));
    EXPECT_THAT(values(kernels::mm(view, counting({2, 1}))), ElementsAre(9, 12, 15));
    EXPECT_THAT(values(kernels::cat(std::array{view, counting({3, 1})}, 1)),
                ElementsAre(1, 4, 1, 2, 5, 2, 3, 6, 3));
}

TEST(Kernels, RefuseSizesThatDoNotFit) {
    const Tensor tensor = counting({2, 3});
    EXPECT_THROW(kernels::add(tensor, counting({2})), std::invalid_argument);
    EXPECT_THROW(kernels::mm(tensor, tensor), std::invalid_argument);
    EXPECT_THROW(kernels::bmm(tensor, tensor), std::invalid_argument);
    EXPECT_THROW(kernels::narrow(tensor, 1, 2, 2), std::invalid_argument);
    EXPECT_THROW(kernels::cat(std::array{tensor, counting({3, 3})}, 1), std::invalid_argument);
}

TEST(Interpreter, TakesKeywordsAndBroadcastsGradients) {
    const Tensor a = with_gradient(counting({2, 2}));
    const Tensor b = with_gradient(counting({2}));
    const auto sum = std::get<Tensor>(run<NoProbe<>>(binary("aten::add"), Stack{a}, {{"b", b}}));
    EXPECT_THAT(values(sum), ElementsAre(3, 6, 5, 8));
    backward<NoProbe<>>(sum);
    EXPECT_THAT(values(a.node()->gradient), ElementsAre(1, 1, 1, 1));
    EXPECT_THAT(values(b.node()->gradient), ElementsAre(4, 4));
}

TEST(Interpreter, AFailingOperatorStillEndsItsRange) {
    Recording recording;
    EXPECT_THROW(
        run<scenarios::PushPopProbe>(binary("aten::mm"), Stack{counting({2}), counting({2})}),
        std::invalid_argument);
    EXPECT_EQ(test::outline(recording.stop()), "aten::mm");
}

TEST(Interpreter, AnOperatorWithNoGradientRefusesToLoseOne) {
    const Tensor plain = counting({1, 1, 1});
    EXPECT_THROW(run<NoProbe<>>(binary("aten::bmm"), Stack{with_gradient(plain.detached()), plain}),
                 std::invalid_argument);
}

TEST(Builder, ChecksEachCall) {
    EXPECT_THROW(binary("aten::tanh"), SchemaError);
    EXPECT_THROW(binary("aten::none"), std::invalid_argument);
}

}  // namespace
}  // namespace tare::jit
