#pragma once

#include <functional>
#include <vector>

#include "profiler/decode/native/chunk_index.hpp"
#include "profiler/decode/native/event_checker.hpp"
#include "profiler/decode/native/lane_decoder.hpp"
#include "profiler/decode/walker.hpp"

namespace tare::detail::native {

/// One visit to the blocks of a file's recording.
class StoredWalk final : AsyncHalves {
public:
    /// `read_chunk` gives the payload of the chunk at an offset, and may throw Damage.
    StoredWalk(const StoredRecording& recording, std::uint32_t version, SharedNames& texts,
               AsyncPairs& async_pairs,
               std::function<std::string_view(std::uint64_t offset)> read_chunk);

    /// For the threads' walkers.
    [[nodiscard]] Walk& walk() { return walk_; }
    /// Gives the walker the thread's blocks. Returns false if it met damage.
    bool read(const StoredThread& blocks, const std::shared_ptr<const ThreadInfo>& thread,
              Walker& walker);
    /// For a program that reads its own blocks as they come: `progress` is later than the block.
    /// Returns false if something has changed the block in the file.
    bool read(std::span<const Word> block, const Progress& progress, Walker& walker);
    /// Call this after all threads. To bound memory, the halves of asynchronous spans are deferred
    /// once many are unpaired. This reads the deferred halves' blocks again, in time order.
    void give_remaining_halves();

private:
    struct BlockWithHalves {
        Ticks opening;
        const StoredBlock* block;
        std::shared_ptr<const ThreadInfo> thread;
    };

    void begin(std::uint64_t id, Span span, std::shared_ptr<const ThreadInfo> thread) override;
    void end(std::uint64_t id, std::int64_t end_ns) override;
    /// Leaves the block's whole events in `words_`. Returns false if it had more.
    bool unpack(const StoredBlock& block);

    const StoredRecording& recording_;
    std::function<std::string_view(std::uint64_t offset)> read_chunk_;
    AsyncPairs& async_pairs_;
    Progress progress_;
    Setup setup_{};
    Timeline timeline_;
    std::unique_ptr<LayerDecoder> layer_;
    Walk walk_;
    EventChecker checker_;
    std::vector<Word> words_;
    // Of the block that is being read.
    bool puts_halves_off_ = false;
    bool has_put_halves_off_ = false;
    std::vector<BlockWithHalves> blocks_with_halves_;
};

}  // namespace tare::detail::native
