#pragma once

#include <string_view>

#include "profiler/model/span.hpp"

/// A function sample's name is its native stack: the functions, outermost first, with a line break
/// between them.
namespace tare::detail {

inline constexpr char frame_separator = '\n';

/// Stands for the range of a sample that lies in none.
inline constexpr std::string_view outside_ranges = "(outside all ranges)";

/// The function that was running.
inline std::string_view innermost_function(std::string_view stack) {
    return stack.substr(stack.rfind(frame_separator) + 1);
}

/// The CPU time that a sample stands for.
inline std::int64_t sampled_ns(const Span& sample) {
    constexpr double most_ns = 1e12;  // Whatever a damaged file says.
    return static_cast<std::int64_t>(std::clamp(sample.value, 0.0, most_ns));
}

}  // namespace tare::detail
