#include "scenarios/jit/operators.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "scenarios/jit/gradients.hpp"
#include "scenarios/jit/kernels.hpp"

namespace tare::jit {
namespace {

const Tensor& tensor(const Value& value) {
    const auto& result = std::get<Tensor>(value);
    if (!result.defined()) {
        throw std::invalid_argument{"an operator was given an undefined tensor"};
    }
    return result;
}

/// For operators with no backward rule, which must not lose a gradient in silence.
const Tensor& constant_tensor(const Value& value) {
    if (tensor(value).node() != nullptr) {
        throw std::invalid_argument{"this operator has no gradient, but its input needs one"};
    }
    return tensor(value);
}

std::size_t size(const Value& value) {
    return static_cast<std::size_t>(std::get<std::int64_t>(value));
}

float scalar(const Value& value, float if_none = 0) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return static_cast<float>(*integer);
    }
    return std::holds_alternative<None>(value) ? if_none
                                               : static_cast<float>(std::get<double>(value));
}

Tensor add(Arguments in) {
    Tensor out = kernels::add(tensor(in[0]), tensor(in[1]), scalar(in[2]));
    if (Node* node = record_node(gradients::add, out, tensor(in[0]), tensor(in[1]))) {
        node->scalar = scalar(in[2]);
    }
    return out;
}

template <auto kernel, const Node::Rule& rule>
Tensor product(Arguments in) {
    Tensor out = kernel(tensor(in[0]), tensor(in[1]));
    if (Node* node = record_node(rule, out, tensor(in[0]), tensor(in[1]))) {
        node->saved = {tensor(in[0]), tensor(in[1])};
    }
    return out;
}

template <auto kernel, const Node::Rule& rule>
Tensor activation(Arguments in) {
    Tensor out = kernel(tensor(in[0]));
    if (Node* node = record_node(rule, out, tensor(in[0]))) {
        node->saved[0] = out.detached();  // The output itself would keep its own node alive.
    }
    return out;
}

Tensor transpose(Arguments in) {
    Tensor out = tensor(in[0]).transposed(size(in[1]), size(in[2]));
    if (Node* node = record_node(gradients::transpose, out, tensor(in[0]))) {
        node->indices = {size(in[1]), size(in[2])};
    }
    return out;
}

Tensor narrow(Arguments in) {
    Tensor out = kernels::narrow(tensor(in[0]), size(in[1]), size(in[2]), size(in[3]));
    if (Node* node = record_node(gradients::narrow, out, tensor(in[0]))) {
        node->indices = {size(in[1]), size(in[2])};
    }
    return out;
}

Tensor sum(Arguments in) {
    Tensor out = kernels::sum(tensor(in[0]));
    record_node(gradients::sum, out, tensor(in[0]));
    return out;
}

Tensor clamp(Arguments in) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    return kernels::clamp(constant_tensor(in[0]), scalar(in[1], -infinity),
                          scalar(in[2], infinity));
}

Tensor bmm(Arguments in) { return kernels::bmm(constant_tensor(in[0]), constant_tensor(in[1])); }

Tensor flatten(Arguments in) {
    const Tensor& self = constant_tensor(in[0]);
    if (self.sizes().rank() == 0) {
        throw std::invalid_argument{"flatten: the tensor has no first dimension to keep"};
    }
    return self.reshaped({self.sizes()[0], self.sizes().product(1)});
}

Tensor cat(Arguments in) {
    const std::vector<Value>& elements = std::get<ListPtr>(in[0])->elements;
    std::vector<Tensor> parts(elements.size());
    std::ranges::transform(elements, parts.begin(), constant_tensor);
    return kernels::cat(parts, size(in[1]));
}

Tensor unchanged(Arguments in) { return constant_tensor(in[0]); }

std::vector<Operator> make_operators() {
    const TypePtr& tensor_t = simple_type(TypeKind::tensor);
    const TypePtr& int_t = simple_type(TypeKind::integer);
    const TypePtr& scalar_t = simple_type(TypeKind::number);
    const Parameter self{"self", tensor_t};
    const Parameter other{"other", tensor_t};

    std::vector<Operator> all;
    const auto define = [&](const char* name, Tensor (*compute)(Arguments),
                            std::vector<Parameter> parameters) {
        all.push_back({Schema{name, std::move(parameters)}, Name{name}, compute});
    };
    define("aten::add", add, {self, other, {"alpha", scalar_t, std::int64_t{1}, true}});
    define("aten::mul", product<kernels::mul, gradients::mul>, {self, other});
    define("aten::mm", product<kernels::mm, gradients::mm>, {self, other});
    define("aten::sigmoid", activation<kernels::sigmoid, gradients::sigmoid>, {self});
    define("aten::tanh", activation<kernels::tanh, gradients::tanh>, {self});
    define("aten::transpose", transpose,
           {self, {"dim0", int_t, std::int64_t{0}}, {"dim1", int_t, std::int64_t{1}}});
    define("aten::narrow", narrow, {self, {"dim", int_t}, {"start", int_t}, {"length", int_t}});
    define("aten::sum", sum, {self});
    define(
        "aten::clamp", clamp,
        {self, {"min", optional_type(scalar_t), None{}}, {"max", optional_type(scalar_t), None{}}});
    define("aten::bmm", bmm, {self, other});
    define("aten::flatten", flatten, {self});
    define("aten::cat", cat, {{"tensors", list_type(tensor_t)}, {"dim", int_t, std::int64_t{0}}});
    // PyTorch reports these inside or around other operators. Here those others do all the work.
    for (const char* name :
         {"aten::as_strided", "aten::resolve_conj", "aten::t", "aten::to", "aten::view"}) {
        define(name, unchanged, {self});
    }
    return all;
}

}  // namespace

const Operator& find_operator(std::string_view name) {
    static const std::vector<Operator> all = make_operators();
    const auto found =
        std::ranges::find(all, name, [](const Operator& op) { return op.name.text(); });
    if (found == all.end()) {
        throw std::invalid_argument{fmt::format("there is no operator {}", name)};
    }
    return *found;
}

}  // namespace tare::jit
