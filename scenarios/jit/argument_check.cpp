#include "scenarios/jit/argument_check.hpp"

namespace tare::jit {
namespace {

/// `Handle` is how types are handed around: as TypePtr, or as a reference to one.
template <class Handle, bool fast_path>
bool fits(const Value& value, Handle declared) {  // NOLINT(performance-unnecessary-value-param)
    if constexpr (fast_path) {
        // By identity, not by kind: Float(10) is of the tensor kind too, and must be checked.
        const Handle plain_tensor = simple_type(TypeKind::tensor);
        if (std::holds_alternative<Tensor>(value) && declared == plain_tensor) {
            return true;
        }
    }
    return is_subtype(*type_of(value), *declared);
}

}  // namespace

bool fits_by_full_subtyping(const Value& value, const TypePtr& declared) {
    return fits<TypePtr, false>(value, declared);
}

bool fits_with_fast_path(const Value& value, const TypePtr& declared) {
    return fits<TypePtr, true>(value, declared);
}

bool fits_by_reference(const Value& value, const TypePtr& declared) {
    return fits<const TypePtr&, true>(value, declared);
}

}  // namespace tare::jit
