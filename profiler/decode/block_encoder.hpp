#pragma once

#include <map>
#include <memory>
#include <string>

#include "profiler/decode/walker.hpp"
#include "profiler/formats/lane_encoder.hpp"
#include "profiler/record/recorded_blocks.hpp"

namespace tare::detail {

/// Turns a recording's blocks into the chunks of a `.tare` file while it runs, with the threads'
/// blocks in any order. Each thread's lane has the thread's number.
class BlockEncoder final : AsyncHalves {
public:
    /// `process` has what all the threads share. `layer` may be null.
    BlockEncoder(const Setup& setup, ThreadInfo process, const Layer* layer);

    /// For the blocks from now on. A later anchor gives a truer rate.
    void set_timeline(const Timeline& timeline) { timeline_ = timeline; }
    void set_rank(std::optional<int> rank);

    /// Nothing of the block is kept.
    void add(const Piece& piece);
    /// Appends the chunks of all that was added.
    void move_chunks_to(std::string& out);
    /// What is still open is unfinished.
    void finish(std::string& out);

    /// What the blocks so far add to the facts.
    [[nodiscard]] const Walk& walk() const { return walk_; }
    [[nodiscard]] std::uint64_t ended_ranges() const { return ended_ranges_; }

private:
    struct Lane {
        native::LaneEncoder encoder;
        std::optional<Walker> walker;
        ThreadIdentity thread;
        ThreadInfo written{};  ///< As the file has it.
        std::uint32_t blocks = 0;
        std::uint64_t counted_ranges = 0;
        bool has_exited = false;
    };

    void begin(std::uint64_t id, Span span, std::shared_ptr<const ThreadInfo> thread) override;
    void end(std::uint64_t id, std::int64_t end_ns) override { async_.add_async_end(id, end_ns); }
    [[nodiscard]] ThreadInfo info_of(const Lane& lane) const;

    ThreadInfo process_;
    Timeline timeline_;
    native::LaneEncoder async_;
    std::unique_ptr<LayerDecoder> layer_;
    Walk walk_;
    std::map<std::uint32_t, Lane> lanes_;
    std::vector<std::uint32_t> changed_lanes_;
    /// Those of the latest chunks.
    std::vector<std::uint32_t> lanes_with_memory_;
    std::uint64_t ended_ranges_ = 0;
};

}  // namespace tare::detail
