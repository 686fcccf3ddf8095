#pragma once

#include <atomic>

#include "profiler/control/chunk_maker.hpp"
#include "profiler/control/live_file.hpp"

namespace tare::detail {

/// Moves a recording's sealed blocks from their slots into its file's chunks. A block's slot is
/// freed only once its chunk is in the file. One thread at a time may use it.
class PackingQueue {
public:
    PackingQueue(Channel& channel, SlotStore& slots, LiveFile& file, ChunkMaker maker)
        : channel_{channel}, slots_{slots}, file_{file}, maker_{std::move(maker)} {}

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
    void free_batch(Epoch epoch);

    Channel& channel_;
    SlotStore& slots_;
    LiveFile& file_;
    ChunkMaker maker_;
    BlockList batch_;
    std::uint64_t unwritten_ranges_ = 0;  ///< In the maker's chunks.
    std::uint64_t packed_ranges_ = 0;
    std::atomic<std::uint64_t> lost_ranges_{0};
    /// Making a chunk has thrown. From then on, blocks stay in their slots.
    bool has_failed_ = false;
};

}  // namespace tare::detail
