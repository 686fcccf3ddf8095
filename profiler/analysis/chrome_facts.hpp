#pragma once

#include "profiler/analysis/chrome_parser.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Reads a Chrome trace's `otherData`. Returns false if another tool wrote it. Throws
/// std::runtime_error if a later tare did, in a format that this one does not read.
bool read_facts(const Json& data, TraceFacts& facts);

}  // namespace tare::detail
