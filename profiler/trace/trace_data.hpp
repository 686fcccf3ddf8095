#pragma once

#include <cstdint>
#include <string_view>

#include "profiler/record/block.hpp"
#include "profiler/record/calibration.hpp"

namespace tare::detail {

/// A recording's blocks as they were written, and what it takes to decode them.
struct TraceData {
    BlockList blocks;
    DecodedName (*decode_name)(const Word*) noexcept = nullptr;
    Timeline timeline;
    std::string_view clock;
    std::string_view clock_fallback;
    std::uint32_t process = 0;
    std::uint64_t start_unix_ns = 0;
    std::uint64_t dropped_ranges = 0;
    std::uint64_t dropped_marks = 0;
};

}  // namespace tare::detail
