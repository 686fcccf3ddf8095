#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "scenarios/jit/tensor.hpp"
#include "scenarios/jit/type.hpp"

namespace tare::jit {

struct List;
struct Tuple;
using None = std::monostate;
using StringPtr = std::shared_ptr<const std::string>;
using ListPtr = std::shared_ptr<const List>;
using TuplePtr = std::shared_ptr<const Tuple>;

/// The tagged value that the interpreter's stack holds.
using Value = std::variant<None, bool, std::int64_t, double, std::complex<double>, StringPtr,
                           Tensor, ListPtr, TuplePtr>;
using Stack = std::vector<Value>;

struct List {
    TypePtr element_type;
    std::vector<Value> elements;
};

struct Tuple {
    std::vector<Value> elements;
    std::string name;  ///< Empty for an unnamed tuple.
};

Value list_value(TypePtr element_type, std::vector<Value> elements);
Value tuple_value(std::vector<Value> elements, std::string name = {});

/// The most exact type of `value`. For a tensor, a list or a tuple, this allocates.
TypePtr type_of(const Value& value);

}  // namespace tare::jit
