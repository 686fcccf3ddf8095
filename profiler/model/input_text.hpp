#pragma once

#include <span>
#include <string>
#include <vector>

#include <tare/detail/input.hpp>

#include "profiler/model/span.hpp"

namespace tare::detail {

/// One text for each argument. A list's text has every member, with null for non-tensors.
std::vector<InputText> input_texts(std::span<const Input> inputs);

/// Such as "float[1,50], Scalar, TensorList(2)[[1,1],[1,50]]": types and sizes, but no values.
std::string shape_text(std::span<const InputText> inputs);

}  // namespace tare::detail
