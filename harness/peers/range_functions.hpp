#pragma once

#include <array>

/// Some profilers time functions, and not scopes. For them each name has a function, which calls
/// the range's body. range_functions.cpp is compiled twice: with the profiler's flags, and without.
using RangeFunction = void (*)(void (*body)(void*), void* captures);
using RangeFunctions = std::array<RangeFunction, 64>;

extern const RangeFunctions plain_range_functions;
extern const RangeFunctions traced_range_functions;
