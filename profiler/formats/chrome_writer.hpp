#pragma once

#include <functional>
#include <string_view>

#include "profiler/trace/trace_data.hpp"

namespace tare::detail {

inline constexpr int chrome_format_version = 1;

/// Streams `trace` to `sink` as Chrome JSON, in pieces of bounded size. No locale affects it.
void write_chrome_trace(const TraceData& trace, const std::function<void(std::string_view)>& sink);

}  // namespace tare::detail
