#include "harness/peers/range_functions.hpp"

#include <utility>

#ifndef TARE_RANGE_FUNCTIONS
#define TARE_RANGE_FUNCTIONS plain_range_functions
#endif

namespace {

/// The readers of a trace take the slot from this function's name.
template <std::size_t slot>
void range_in_slot(void (*body)(void*), void* captures) {
    body(captures);
    // Keeps that from being a tail call, and the functions from being folded into one.
    __asm__ volatile("" : : "i"(slot));
}

template <std::size_t... slots>
constexpr RangeFunctions functions_for(std::index_sequence<slots...> /*all*/) {
    return {&range_in_slot<slots>...};
}

}  // namespace

constinit const RangeFunctions TARE_RANGE_FUNCTIONS =
    functions_for(std::make_index_sequence<RangeFunctions{}.size()>{});
