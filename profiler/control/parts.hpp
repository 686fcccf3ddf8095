#pragma once

#include "profiler/control/part_names.hpp"
#include "profiler/control/trace_stream.hpp"

namespace tare::detail {

StreamOptions options_for_part(const std::string& prefix);

}  // namespace tare::detail
