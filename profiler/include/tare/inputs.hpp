#pragma once

#include <tare/detail/shipped.hpp>
#include <tare/dtype.hpp>
#include <tare/strategies/shapes/flat.hpp>

namespace tare::detail {

template <class Shapes = FlatShapes, class... Values>
[[gnu::always_inline]] inline void record_inputs(const Values&... values) noexcept {
    if (const Epoch epoch = Shipped::live(); epoch != off) {
        Shapes::template record<Shipped>(epoch, values...);
    }
}

}  // namespace tare::detail

#ifdef TARE_DISABLE
#define TARE_INPUTS(...) static_cast<void>(sizeof((::tare::detail::record_inputs(__VA_ARGS__), 0)))
#else
/// Tags this thread's innermost range with its inputs, which are evaluated only while recording.
/// Numbers are kept with their values, and ranges of values become lists. To make a type known as a
/// tensor, declare this beside it:
///
///     void tare_describe(auto& inputs, const MyTensor& tensor) {
///         inputs.tensor(tare::Dtype::float32, tensor.sizes(), tensor.strides());
///     }
#define TARE_INPUTS(...)                                                             \
    (::tare::detail::Shipped::is_live() ? ::tare::detail::record_inputs(__VA_ARGS__) \
                                        : static_cast<void>(0))
#endif
