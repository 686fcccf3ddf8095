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

/// A name that also holds the types and sizes of its range's inputs, each after a NUL. Sampling
/// keeps shapes so.
std::string name_with_shapes(std::string_view name, std::span<const InputText> inputs);
/// Takes them off such a name. Any other has none.
std::vector<InputText> take_shapes(std::string_view& name);

}  // namespace tare::detail
