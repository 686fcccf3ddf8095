#include "scenarios/jit/value.hpp"

#include <array>
#include <utility>

namespace tare::jit {
namespace {

TypePtr type_of_tensor(const Tensor& tensor) {
    if (!tensor.defined()) {
        return tensor_type({.undefined = true});
    }
    return tensor_type(
        {.dtype = Dtype::float32,
         .device = Device::cpu,
         .sizes = TensorFacts::Extents(tensor.sizes().begin(), tensor.sizes().end()),
         .strides = TensorFacts::Extents(tensor.strides().begin(), tensor.strides().end()),
         .requires_grad = tensor.node() != nullptr,
         .undefined = false});
}

TypePtr type_of_tuple(const Tuple& tuple) {
    std::vector<TypePtr> elements;
    elements.reserve(tuple.elements.size());
    for (const Value& element : tuple.elements) {
        elements.push_back(type_of(element));
    }
    return tuple_type(std::move(elements), tuple.name);
}

}  // namespace

Value list_value(TypePtr element_type, std::vector<Value> elements) {
    return std::make_shared<const List>(List{std::move(element_type), std::move(elements)});
}

Value tuple_value(std::vector<Value> elements, std::string name) {
    return std::make_shared<const Tuple>(Tuple{std::move(elements), std::move(name)});
}

TypePtr type_of(const Value& value) {
    if (const auto* tensor = std::get_if<Tensor>(&value)) {
        return type_of_tensor(*tensor);
    }
    if (const auto* list = std::get_if<ListPtr>(&value)) {
        return list_type((*list)->element_type);
    }
    if (const auto* tuple = std::get_if<TuplePtr>(&value)) {
        return type_of_tuple(**tuple);
    }
    // In the order of Value's alternatives.
    constexpr std::array kinds{TypeKind::none, TypeKind::boolean, TypeKind::integer,
                               TypeKind::real, TypeKind::complex, TypeKind::string};
    return simple_type(kinds.at(value.index()));
}

}  // namespace tare::jit
