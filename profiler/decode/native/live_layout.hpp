#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "profiler/formats/native_format.hpp"
#include "profiler/record/name_table.hpp"
#include "profiler/record/recorded_blocks.hpp"

/// The parts of a `.tare` file that a running program writes. formats/native.md specifies them.
namespace tare::detail::native {

/// How the events in the blocks encode a name.
// NOLINTNEXTLINE(performance-enum-size): its size in the file
enum class NameEncoding : std::uint32_t { interned, nvtx_message };

/// All that a reader needs to know of a recording beside its events.
struct Progress {
    Anchor start;
    Anchor now;
    std::uint64_t start_unix_ns = 0;
    Losses losses;
    std::uint64_t unmatched_ends = 0;  ///< Those that are not among the events.
    std::int64_t rank = -1;
    SampleTally samples;
    NameEncoding name_encoding = NameEncoding::interned;
    std::uint32_t keeps_newest = 0;
    std::uint32_t is_sampled = 0;
    std::uint32_t discards = 0;
    /// The errno of the latest failure to make room in the file, or 0.
    std::uint32_t failure = 0;
    /// How often the file was found truncated, and begun anew.
    std::uint32_t restarts = 0;
    std::uint64_t has_ended = 0;  ///< The program stopped the recording, and was not killed.
};
static_assert(sizeof(Progress) == 144);

/// Threads count what they drop in one of several of these, so that they seldom share a cache line.
struct alignas(64) DropCounts {
    std::uint64_t ranges;
    std::uint64_t marks;
    std::uint64_t inputs;
};
using DropLedger = std::array<DropCounts, 16>;

inline Losses sum_of(const DropLedger& ledger) noexcept {
    Losses sum;
    for (const DropCounts& counts : ledger) {
        sum += {__atomic_load_n(&counts.ranges, __ATOMIC_RELAXED),
                __atomic_load_n(&counts.marks, __ATOMIC_RELAXED),
                __atomic_load_n(&counts.inputs, __ATOMIC_RELAXED)};
    }
    return sum;
}

/// Large enough for an event with the longest name.
inline constexpr std::size_t largest_slot_bytes = 2 * max_name_bytes;
inline constexpr std::size_t most_areas = 60;
static_assert(2 * (most_areas + 2) < most_extents,
              "shrinking a file splits an extent at each area");

// NOLINTNEXTLINE(performance-enum-size): its size in the file
enum class Activity : std::uint32_t { unknown, recording, paused };

/// How `tare pause` and `tare resume` talk to a running program.
struct RemoteSwitch {
    Activity wanted = Activity::unknown;  ///< The only word that another process writes.
    /// Unknown until the program has the thread that looks at `wanted`.
    Activity actual = Activity::unknown;
};

struct LiveHeader {
    /// Tells this file from one that has been put in its place.
    std::uint64_t mark = 0;
    std::uint32_t process = 0;
    std::uint32_t has_events = 0;
    std::uint32_t events_offset = sizeof(Block);  ///< In a slot.
    /// The index of the complete Progress. The other may be half written.
    std::uint32_t current = 0;
    std::array<Progress, 2> progress{};
    /// The slots so far in each area of the file that its program has mapped.
    std::array<Extent, most_areas> slots{};
    DropLedger dropped{};  ///< Beside the progress's losses.
    RemoteSwitch remote{};
};
inline constexpr std::size_t live_header_offset = 4096;
inline constexpr std::size_t first_slot_offset = 8192;
static_assert(sizeof(LongFileHeader) <= live_header_offset && sizeof(LiveHeader) == 2368 &&
              sizeof(SlotHead) == 96);

// The entries of a list of names. Each returns its end, and writes its first word last.

constexpr std::size_t words_of_name_entry(std::string_view text) noexcept {
    return 2 + words_for(text.size());
}
inline constexpr std::size_t words_of_call_site_entry = 4;

inline Word* write_entry(Word* at, NameId id, std::string_view text, Hook hook) noexcept {
    at[1] = static_cast<Word>(hook) << value_bits | static_cast<Word>(text.size());
    text.copy(reinterpret_cast<char*>(at + 2), text.size());
    __atomic_store_n(at, id, __ATOMIC_RELEASE);
    return at + words_of_name_entry(text);
}

inline Word* write_entry(Word* at, const CallSite& site) noexcept {
    std::ranges::copy(std::array{site.name, site.file, site.line}, at + 1);
    __atomic_store_n(at, 0, __ATOMIC_RELEASE);
    return at + words_of_call_site_entry;
}

}  // namespace tare::detail::native
