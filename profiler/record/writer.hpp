#pragma once

#include <atomic>

#include <tare/detail/cursor.hpp>

#include "profiler/model/losses.hpp"
#include "profiler/record/block.hpp"
#include "profiler/record/setup.hpp"
#include "profiler/record/usage_meter.hpp"

namespace tare::detail {

class CallTree;

/// What a writer knows of the recording that it has joined, and has done in it.
struct WriterProgress {
    // Copied from the session, so that they can be read without its lock.
    Epoch session_id = off;
    Ticks (*read_clock)() noexcept = nullptr;
    RunProbe run_probe = nullptr;
    HotPath hot_path = HotPath::shut;
    DecodedName (*decode_name)(const Word*) noexcept = nullptr;
    std::size_t name_words = 0;
    RefillObserver* observer = nullptr;
    const Forwarder* forwarder = nullptr;  ///< Takes the events in place of a block.
    RecordingFile* file = nullptr;
    bool keeps_newest = false;
    bool may_jump = false;  ///< Its clock is a counter, which a suspension can move.

    std::uint32_t system_thread = 0;  ///< The kernel's id for its thread.
    UsageMeter usage{};
    Ticks upkeep_at = 0;              ///< When it last calibrated, and followed the clock's jumps.
    bool is_starved = false;          ///< The last refill failed.
    bool is_in_gap = false;           ///< The last event that it wrote is a gap.
    std::uint32_t skipped_depth = 0;  ///< Dropped ranges that are still open.
    std::uint32_t lost_ends = 0;      ///< Recorded ranges that ended while there was no room.
    std::uint32_t blocks_taken = 0;
    std::size_t bytes_taken = 0;  ///< In all its blocks so far.
    // For Block::likely_ranges: what the cold path has added to its block, and its depth at the
    // start.
    std::uint32_t upkeep_words = 0;
    std::uint32_t nesting_at_start = 0;
    std::uint32_t calibrations = 0;
    Ticks jumps = 0;  ///< What SteadyClock said to take off its clock, when it last asked.
};

/// All that the cold path keeps for one cursor. It lasts until its thread exits.
struct Writer : WriterHead, WriterProgress {
    Cursor* cursor = nullptr;
    Channel* channel = nullptr;
    Block* block = nullptr;
    std::uint32_t forwarded = 0;  ///< Ranges that the forwarder has begun and not ended.
    /// Takes the events in place of a block, in sampling mode. The writer holds it.
    CallTree* tree = nullptr;
    std::size_t ready_bytes = 0;  ///< How much of the block events may fill before the next step.
    Writer* next_in_session = nullptr;
    Writer* previous_in_session = nullptr;
    Writer* next_in_thread = nullptr;
    // The recording's file counts these instead, if it has one.
    // Relaxed: a drop that races with the stop may go uncounted, as a late event goes unread.
    std::atomic<std::uint64_t> dropped_ranges{0};
    std::atomic<std::uint64_t> dropped_marks{0};
    std::atomic<std::uint64_t> dropped_inputs{0};
    /// Where `cursor` points, if the channel was made at run time.
    ChannelCursor own_cursor;
    /// A thread-local pointer that may lead to `own_cursor`. It is cleared when the writer goes.
    ChannelCursor** remembered_in = nullptr;

    /// In words, with the reserve.
    [[nodiscard]] std::size_t room() const noexcept {
        if (block == nullptr) {
            return 0;
        }
        const Word* const end =
            reinterpret_cast<const Word*>(block->memory) + ready_bytes / sizeof(Word);
        return static_cast<std::size_t>(end - written_end());
    }
    [[nodiscard]] Ticks steady_now() const noexcept { return read_clock() - jumps; }
    [[nodiscard]] Word* written_end() const noexcept { return cursor->next.load_relaxed(); }
    [[nodiscard]] Losses losses() const noexcept {
        constexpr auto relaxed = std::memory_order_relaxed;
        return {dropped_ranges.load(relaxed), dropped_marks.load(relaxed),
                dropped_inputs.load(relaxed)};
    }

    /// Lets the hot path count in `tree`. Needs the session lock.
    void open_counting() const noexcept;

    // These two shut the hot path, and return the block that it held.
    /// Goes on at the start of `fresh`, which may be null.
    Block* switch_to(Block* fresh) noexcept;
    /// Goes on in `larger`, behind a copy of its events so far.
    Block* move_into(Block* larger) noexcept;
};

/// The end of a block is kept for the ends of open ranges, in case the next block cannot be
/// allocated.
inline constexpr std::size_t reserved_words = 64;

/// The cursor must have one, as it does once it has joined a recording.
inline Writer& writer_of(const Cursor& cursor) noexcept {
    return static_cast<Writer&>(*cursor.writer);
}

/// The calling thread's cursor in a channel that was made at run time, or null if it can have none.
/// `remembered_in` is set to it, and to null when the thread exits.
ChannelCursor* cursor_in(Channel& channel, ChannelCursor*& remembered_in) noexcept;

/// Enters the calling thread into the recording `epoch`, with no block yet. After a pause, the
/// ranges that the thread had open are abandoned. Fails if that recording has stopped or paused, or
/// if the thread can have no writer: then `kind` is counted as lost.
bool join_session(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind) noexcept;

/// Ends the calling thread's use of the cursor, as its exit does. Only what was written is kept, so
/// that memory follows events rather than threads.
void retire_writer(Cursor& cursor) noexcept;

}  // namespace tare::detail
