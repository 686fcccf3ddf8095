#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "profiler/model/losses.hpp"
#include "profiler/record/block.hpp"
#include "profiler/record/page_array.hpp"
#include "profiler/record/sampled_threads.hpp"
#include "profiler/record/timeline.hpp"

namespace tare::detail {

struct CallSite;
class Layer;

/// The part of a block that had been published when it was taken.
struct Piece {
    Block* block;
    std::span<const Word> events;
    ThreadIdentity thread;
};

/// A recording's current state.
struct SessionProgress {
    Anchor start;
    Anchor now;
    std::uint64_t start_unix_ns = 0;
    /// Unmatched ends that are not among the events.
    std::uint64_t stray_ends = 0;
    /// A recording's file counts the events that found no room, and this has the rest.
    Losses losses;
    SampleTally samples;
    std::uint32_t discards = 0;  ///< Of a flight recorder.
};

/// What a stop or a snapshot yields: blocks as they were written, and what it takes to decode them.
struct RecordedBlocks {
    RecordedBlocks() = default;
    RecordedBlocks(const RecordedBlocks&) = delete;
    RecordedBlocks& operator=(const RecordedBlocks&) = delete;
    ~RecordedBlocks() {
        for (const Piece& piece : pieces) {
            release_block(piece.block);
        }
    }

    /// Each thread's are in order. Each holds its block.
    std::span<Piece> pieces;
    PageArray<Piece> room_for_pieces;
    Setup setup{};
    Timeline timeline;
    std::uint32_t process = 0;
    std::optional<int> rank;
    SessionProgress progress;
    const CallSite* latest_call_site = nullptr;
    /// Decodes the attachments of the recording's mode, if it has any.
    std::shared_ptr<const Layer> layer;
    /// A sampled recording has these in place of pieces.
    std::vector<ThreadCounts> counted_threads;
};

}  // namespace tare::detail
