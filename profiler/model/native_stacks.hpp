#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace tare::detail {

/// The CPU time of function samples, by their stacks. function_stack.hpp says how one is spelled.
using NativeStacks = std::map<std::string_view, std::int64_t>;

/// The stacks of one range, as a flame graph has them below it. They lose the callers that they all
/// share, which lie above the function that holds the range. They are scaled down if together they
/// exceed `self_ns`, as they may by chance and by tare's own time.
NativeStacks stacks_within_range(const NativeStacks& stacks, std::int64_t self_ns);

/// Outermost first.
std::vector<std::string_view> functions_in(std::string_view stack);

}  // namespace tare::detail
