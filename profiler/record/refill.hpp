#pragma once

#include "profiler/record/writer.hpp"

namespace tare::detail {

/// Gives the writer room for `words` beside the reserve, in its block or in a new one. On failure
/// its hot path is shut, and it may keep its block.
bool refill(Writer& writer, std::size_t words) noexcept;

}  // namespace tare::detail
