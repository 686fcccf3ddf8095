#pragma once

#include <map>
#include <memory>

#include "profiler/control/chunk_maker.hpp"
#include "profiler/control/file_note.hpp"
#include "profiler/control/pause_switch.hpp"
#include "profiler/decode/native/slow_call_walk.hpp"
#include "profiler/formats/lane_encoder.hpp"

namespace tare::detail {

/// For TARE_KEEP_SLOW. It takes a recording's blocks in place of the packing, and gives the file
/// the records of the slow calls, and checkpoints with the totals of all calls. A block must stay
/// in its slot until a checkpoint covers it. One thread at a time may use it.
class SlowCallWriter final : public TraceVisitor {
public:
    /// `memory_limit` is the recording's, which the blocks count towards.
    SlowCallWriter(SlowRule rule, std::size_t memory_limit, RecordingFile& file,
                   const PauseSwitch& pauses, native::NameEncoding encoding, ChunkMaker& maker);
    SlowCallWriter(const SlowCallWriter&) = delete;
    SlowCallWriter& operator=(const SlowCallWriter&) = delete;

    /// Before each batch of blocks, which must have been sealed before `progress` was taken.
    void follow(const native::Progress& progress);
    void add(const Piece& piece);

    /// Whether blocks of that many bytes are worth a checkpoint, whose cost grows with the totals.
    [[nodiscard]] bool is_checkpoint_due(std::size_t walked_bytes) const;
    /// The first step of a checkpoint: gives the maker the chunks of the calls kept so far.
    void add_records();
    /// The second, once those are in the file. Returns false if the file has no room for it.
    bool write_checkpoint();
    /// Whether the file had no room for the latest checkpoint.
    [[nodiscard]] bool waits_for_room() const { return waits_for_room_; }
    /// Tries that one again, if no block has been added since. Returns whether it is in the file.
    bool retry_checkpoint();
    /// The latest checkpoint, for a file whose slots are about to go.
    [[nodiscard]] std::string_view chunk() const { return note_.chunk(); }

    /// How many ranges and asynchronous spans have ended.
    [[nodiscard]] std::uint64_t ranges() const;

    /// The file has lost the records so far, and some blocks. The totals stay.
    void start_over();

private:
    // The slow calls come here.
    void thread(const ThreadInfo& thread) override { present_ = thread; }
    void begin(const Span& range) override { encoder_of(present_).begin(range); }
    void end(const Span& range) override { encoder_of(present_).end(range); }
    void mark(const Span& mark) override { encoder_of(present_).mark(mark); }
    void async_span(const Span& span, const ThreadInfo& began_on) override;

    native::LaneEncoder& encoder_of(const ThreadInfo& thread);
    /// Notes whether the latest checkpoint `is_in_file`, and returns that.
    bool settle_checkpoint(bool is_in_file);
    /// Replaces the walk by one that goes on from `checkpoint`, if that is not empty.
    void renew_walk(std::string_view checkpoint);

    SlowRule rule_;
    std::size_t memory_limit_;
    const PauseSwitch& pauses_;
    ChunkMaker& maker_;
    FileNote note_;
    native::StoredRecording recording_;
    std::unique_ptr<native::SharedNames> texts_;
    std::unique_ptr<native::SlowCallWalk> walk_;
    native::SlowCallWalk::NextBlocks next_blocks_;
    std::map<std::uint32_t, std::shared_ptr<const ThreadInfo>> threads_;  ///< Those that run.
    std::map<std::uint32_t, native::LaneEncoder> encoders_;  ///< By lane, since the last records.
    ThreadInfo present_;
    bool lacks_checkpoint_ = false;  ///< The file has been restarted since the latest.
    bool waits_for_room_ = false;
};

}  // namespace tare::detail
