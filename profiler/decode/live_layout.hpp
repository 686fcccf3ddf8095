#pragma once

#include <array>
#include <cstdint>

#include "profiler/formats/native_format.hpp"
#include "profiler/record/block.hpp"
#include "profiler/record/timeline.hpp"

/// The parts of a `.tare` file that its program has mapped, and that hold what has not reached a
/// chunk yet. formats/native.md specifies them.
namespace tare::detail::native {

/// How the events in the slots encode a name.
// NOLINTNEXTLINE(performance-enum-size): its size in the file
enum class NameEncoding : std::uint32_t { interned, nvtx_message };

/// How the recording stood a moment ago.
struct Progress {
    Anchor now;
    Losses losses;
    std::uint64_t unmatched_ends = 0;  ///< Those that are not among the events in the slots.
    double range_cost_ns = 0;          ///< Only in version 1, and 0 if it was not measured.
    std::int64_t rank = -1;
};

struct LiveHeader {
    FileHeader file;
    /// Each name, from id 1 on, as a 32-bit length and its bytes. Call sites lie among them.
    Extent names;
    /// Each slot holds a block: a BlockLabel, and its events from `events_offset` on.
    std::uint64_t slots_offset;
    std::uint32_t slot_bytes;
    std::uint32_t slots_used;
    std::uint32_t events_offset;
    NameEncoding name_encoding;
    std::uint32_t keeps_newest;
    /// Which of the two is whole. The other may be half written.
    std::uint32_t current;
    Anchor start;
    std::array<Progress, 2> progress;
};
static_assert(sizeof(LiveHeader) == 256 && sizeof(BlockLabel) == 80);

struct CallSiteEntry {
    static constexpr std::uint32_t no_length = ~std::uint32_t{0};

    std::uint32_t mark = no_length;  ///< Where a name has its length.
    NameId name = 0;
    NameId file = 0;
    std::uint32_t line = 0;
};

/// What fills a slot beyond its last event. No event has this header.
inline constexpr Word unwritten = ~Word{0};

}  // namespace tare::detail::native
