#include "scenarios/jit/type.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tare::jit {
namespace {

constexpr std::array<std::string_view, 9> simple_names{
    "Any", "None", "bool", "int", "float", "complex", "Scalar", "str", "Tensor"};

TypePtr make(Type type) { return std::make_shared<const Type>(std::move(type)); }

template <class T>
bool fits(const std::optional<T>& fact, const std::optional<T>& wanted) {
    return !wanted || fact == wanted;
}

bool fits(const std::optional<TensorFacts::Extents>& fact,
          const std::optional<TensorFacts::Extents>& wanted) {
    return !wanted || (fact && std::ranges::equal(*fact, *wanted, fits<std::size_t>));
}

bool fits(const TensorFacts& facts, const TensorFacts& wanted) {
    return fits(facts.dtype, wanted.dtype) && fits(facts.device, wanted.device) &&
           fits(facts.sizes, wanted.sizes) && fits(facts.strides, wanted.strides) &&
           fits(facts.requires_grad, wanted.requires_grad) &&
           fits(facts.undefined, wanted.undefined);
}

bool elements_fit(const Type& type, const Type& target) {
    return std::ranges::equal(
        type.elements, target.elements,
        [](const TypePtr& a, const TypePtr& b) { return is_subtype(*a, *b); });
}

std::string to_string(const TensorFacts::Extents& extents) {
    std::vector<std::string> parts;
    for (const auto& extent : extents) {
        parts.push_back(extent ? std::to_string(*extent) : "*");
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string to_string(const TensorFacts& facts) {
    constexpr std::array<std::string_view, 3> dtypes{"Float", "Double", "Long"};
    const std::string_view name =
        facts.dtype ? dtypes.at(static_cast<std::size_t>(*facts.dtype)) : "Tensor";
    std::vector<std::string> parts;
    if (facts.sizes) {
        parts.push_back(to_string(*facts.sizes));
    }
    if (facts.strides) {
        parts.push_back(fmt::format("strides=[{}]", to_string(*facts.strides)));
    }
    if (facts.device) {
        parts.emplace_back(facts.device == Device::cpu ? "device=cpu" : "device=cuda");
    }
    if (facts.requires_grad) {
        parts.push_back(fmt::format("requires_grad={}", *facts.requires_grad));
    }
    if (facts.undefined) {
        parts.push_back(fmt::format("undefined={}", *facts.undefined));
    }
    return parts.empty() ? std::string{name} : fmt::format("{}({})", name, fmt::join(parts, ", "));
}

}  // namespace

const TypePtr& simple_type(TypeKind kind) {
    static const auto types = [] {
        std::array<TypePtr, simple_names.size()> all;
        for (std::size_t i = 0; i < all.size(); ++i) {
            all[i] = make({.kind = static_cast<TypeKind>(i)});
        }
        return all;
    }();
    return types.at(static_cast<std::size_t>(kind));
}

TypePtr tensor_type(TensorFacts facts) {
    return make({.kind = TypeKind::tensor, .tensor = std::move(facts)});
}

TypePtr optional_type(TypePtr element) {
    return make({.kind = TypeKind::optional, .elements = {std::move(element)}});
}

TypePtr list_type(TypePtr element) {
    return make({.kind = TypeKind::list, .elements = {std::move(element)}});
}

TypePtr tuple_type(std::vector<TypePtr> elements, std::string name) {
    return make(
        {.kind = TypeKind::tuple, .elements = std::move(elements), .tuple_name = std::move(name)});
}

bool is_subtype(const Type& type, const Type& target) {
    const bool same_kind = type.kind == target.kind;
    switch (target.kind) {
        case TypeKind::any:
            return true;
        case TypeKind::number:
            return same_kind || type.kind == TypeKind::integer || type.kind == TypeKind::real ||
                   type.kind == TypeKind::complex;
        case TypeKind::tensor:
            return same_kind && fits(type.tensor, target.tensor);
        case TypeKind::optional:
            return type.kind == TypeKind::none || is_subtype(type, *target.elements.front()) ||
                   (same_kind && is_subtype(*type.elements.front(), target));
        case TypeKind::list:
            // Invariant: a list can be written to as well as read.
            return same_kind && elements_fit(type, target) && elements_fit(target, type);
        case TypeKind::tuple:
            return same_kind && elements_fit(type, target) &&
                   (target.tuple_name.empty() || target.tuple_name == type.tuple_name);
        default:
            return same_kind;
    }
}

std::string to_string(const Type& type) {
    std::vector<std::string> elements;
    elements.reserve(type.elements.size());
    for (const TypePtr& element : type.elements) {
        elements.push_back(to_string(*element));
    }
    switch (type.kind) {
        case TypeKind::tensor:
            return to_string(type.tensor);
        case TypeKind::optional:
            return elements.front() + "?";
        case TypeKind::list:
            return elements.front() + "[]";
        case TypeKind::tuple:
            return fmt::format("{}({})", type.tuple_name, fmt::join(elements, ", "));
        default:
            return std::string{simple_names.at(static_cast<std::size_t>(type.kind))};
    }
}

}  // namespace tare::jit
