#pragma once

#include <span>
#include <string_view>

#include <tare/tare.hpp>

#include "scenarios/jit/schema.hpp"

namespace tare::jit {

using Arguments = std::span<const Value>;

struct Operator {
    Schema schema;
    Name name;
    /// Takes one argument for each of the schema's parameters.
    Tensor (*compute)(Arguments arguments);
};

/// Throws std::invalid_argument if there is none of that name.
const Operator& find_operator(std::string_view name);

}  // namespace tare::jit
