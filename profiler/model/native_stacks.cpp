#include "profiler/model/native_stacks.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string>

#include "profiler/model/function_stack.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {
namespace {

/// The bytes of the callers that all of some stacks begin with, apart from the last of them.
std::size_t shared_callers_bytes(
    const std::ranges::subrange<NativeStacks::const_iterator>& stacks) {
    const std::string first = std::string{stacks.begin()->first} + frame_separator;
    std::string_view shared = first;
    for (const auto& [stack, time_ns] : stacks) {
        const auto same =
            static_cast<std::size_t>(std::ranges::mismatch(shared, stack).in1 - shared.begin());
        const bool ends_here =
            same == stack.size() && shared.substr(same).starts_with(frame_separator);
        shared = shared.substr(
            0, ends_here ? same + 1 : shared.substr(0, same).rfind(frame_separator) + 1);
    }
    return shared.size() < 2 ? 0 : shared.rfind(frame_separator, shared.size() - 2) + 1;
}

/// Stacks are trimmed in groups with one outermost frame, since an unwinder may give up half-way.
NativeStacks without_shared_callers(const NativeStacks& stacks) {
    const auto root_of = [](const auto& entry) {
        return entry.first.substr(0, entry.first.find(frame_separator));
    };
    NativeStacks trimmed;
    for (auto first = stacks.begin(); first != stacks.end();) {
        const auto end = std::find_if(first, stacks.end(), [&](const auto& other) {
            return root_of(other) != root_of(*first);
        });
        for (const std::size_t skipped = shared_callers_bytes({first, end}); first != end;
             ++first) {
            add_to(trimmed[first->first.substr(skipped)], first->second);
        }
    }
    return trimmed;
}

}  // namespace

NativeStacks stacks_within_range(const NativeStacks& stacks, std::int64_t self_ns) {
    NativeStacks trimmed = without_shared_callers(stacks);
    double sum_ns = 0;
    for (const auto& [stack, time_ns] : trimmed) {
        sum_ns += static_cast<double>(time_ns);
    }
    const double scale = std::fmin(1, static_cast<double>(self_ns) / std::fmax(1, sum_ns));
    for (auto& [stack, time_ns] : trimmed) {
        time_ns = static_cast<std::int64_t>(std::fmin(1e18, scale * static_cast<double>(time_ns)));
    }
    return trimmed;
}

std::vector<std::string_view> functions_in(std::string_view stack) {
    std::vector<std::string_view> functions;
    for (const auto function : std::views::split(stack, frame_separator)) {
        functions.emplace_back(function.begin(), function.end());
    }
    return functions;
}

}  // namespace tare::detail
