#pragma once

#include <atomic>

#include "profiler/control/chunk_maker.hpp"
#include "profiler/control/live_file.hpp"
#include "profiler/control/slow_call_writer.hpp"

namespace tare::detail {

/// Moves a recording's sealed blocks from their slots into its file's chunks. A block's slot is
/// freed only once its chunk is in the file. Where only slow calls are kept, a checkpoint
/// takes the place of the blocks' chunks. One thread at a time may use it.
class PackingQueue {
public:
    PackingQueue(Channel& channel, SlotStore& slots, LiveFile& file, const PauseSwitch& pauses,
                 ChunkMaker maker)
        : channel_{channel},
          slots_{slots},
          file_{file},
          pauses_{pauses},
          maker_{std::move(maker)} {}

    /// Before the first batch. The checkpoints go into slots of `file`.
    void keep_only_slow_calls(const SlowRule& rule, std::size_t memory_limit, RecordingFile& file,
                              native::NameEncoding encoding) {
        slow_calls_.emplace(rule, memory_limit, file, pauses_, encoding, maker_);
    }

    /// Packs and writes the oldest blocks, or retries the last failed write. `progress` is asked
    /// only if there are any. Returns whether more may be waiting.
    bool write_batch(Epoch epoch, const std::function<native::Progress()>& progress);
    /// After the stop. Returns whether the chunks now hold everything.
    bool write_rest(const RecordedBlocks& rest, const std::function<native::Progress()>& progress);
    /// The slots have been detached, and the file has lost all chunks so far.
    void start_over(Epoch epoch);

    /// The number of ranges in the file's chunks.
    [[nodiscard]] std::uint64_t packed_ranges() const { return packed_ranges_; }
    /// The number of ranges lost to truncation. Thread-safe.
    [[nodiscard]] std::uint64_t lost_ranges() const { return lost_ranges_; }

private:
    /// Returns whether all the chunks so far are in the file.
    bool append_chunks();
    void take_batch(Epoch epoch);
    /// Runs `make`, and returns false if it has thrown.
    bool try_to_make_chunks(const std::function<void()>& make);
    /// Gives the batch to `slow_calls_`, and frees the blocks so far if it writes a checkpoint.
    bool walk_batch(SlowCallWriter& slow_calls, Epoch epoch,
                    const std::function<native::Progress()>& progress);
    /// Gives it the last blocks, and the maker its last records and checkpoint.
    bool walk_rest(SlowCallWriter& slow_calls, const RecordedBlocks& rest,
                   const native::Progress& last);
    void count_lost_ranges(const BlockList& blocks);
    void free_blocks(BlockList& blocks, Epoch epoch);

    Channel& channel_;
    SlotStore& slots_;
    LiveFile& file_;
    const PauseSwitch& pauses_;
    ChunkMaker maker_;
    std::optional<SlowCallWriter> slow_calls_;
    BlockList batch_;
    BlockList walked_;                    ///< Blocks that wait for a checkpoint.
    std::uint64_t unwritten_ranges_ = 0;  ///< In the maker's chunks.
    std::uint64_t packed_ranges_ = 0;
    std::atomic<std::uint64_t> lost_ranges_{0};
    /// Making a chunk has thrown. From then on, blocks stay in their slots.
    bool has_failed_ = false;
};

}  // namespace tare::detail
