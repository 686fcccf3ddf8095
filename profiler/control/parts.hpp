#pragma once

#include "profiler/control/part_names.hpp"
#include "profiler/control/trace_stream.hpp"

namespace tare::detail {

StreamOptions options_for_part(const std::string& prefix);

/// For a recording that is saved whole, as a pattern for TracePath.
std::string pattern_for_part(const std::string& prefix);

/// Finishes the stream, and warns of what it lacks.
void finish_part(TraceStream& stream) noexcept;

}  // namespace tare::detail
