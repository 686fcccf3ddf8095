#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tare::jit {

enum class TypeKind : std::uint8_t {
    any,
    none,
    boolean,
    integer,
    real,
    complex,
    number,
    string,
    tensor,
    optional,
    list,
    tuple
};

enum class Dtype : std::uint8_t { float32, float64, int64 };
enum class Device : std::uint8_t { cpu, cuda };

/// What a tensor type pins down. Whatever is absent may be anything.
struct TensorFacts {
    /// One entry per dimension, so this also fixes the rank.
    using Extents = std::vector<std::optional<std::size_t>>;

    std::optional<Dtype> dtype{};
    std::optional<Device> device{};
    std::optional<Extents> sizes{};
    std::optional<Extents> strides{};
    std::optional<bool> requires_grad{};
    std::optional<bool> undefined{};
};

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Type {
    TypeKind kind;
    std::vector<TypePtr> elements{};
    TensorFacts tensor{};
    std::string tuple_name{};  ///< Empty for an unnamed tuple.
};

/// The one instance of a type without parameters. For `tensor` that is the plain `Tensor`.
const TypePtr& simple_type(TypeKind kind);

TypePtr tensor_type(TensorFacts facts);
TypePtr optional_type(TypePtr element);
TypePtr list_type(TypePtr element);
TypePtr tuple_type(std::vector<TypePtr> elements, std::string name = {});

/// Whether every value of `type` is also a value of `target`.
bool is_subtype(const Type& type, const Type& target);

std::string to_string(const Type& type);

}  // namespace tare::jit
