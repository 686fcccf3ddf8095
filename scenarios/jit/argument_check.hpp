#pragma once

#include "scenarios/jit/value.hpp"

namespace tare::jit {

/// Whether a value may be passed for a parameter of the declared type. The three below give the
/// same answers, and each keeps the saving of the one before.
using ArgumentCheck = bool (*)(const Value& value, const TypePtr& declared);

/// Builds the value's exact type and tests subtyping. Type handles are passed by value.
bool fits_by_full_subtyping(const Value& value, const TypePtr& declared);

/// Accepts a tensor for a plain `Tensor` without building its type.
bool fits_with_fast_path(const Value& value, const TypePtr& declared);

/// Also passes type handles by reference, which spares their atomic reference counts.
bool fits_by_reference(const Value& value, const TypePtr& declared);

}  // namespace tare::jit
