#include "profiler/decode/native/native_reader.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include "profiler/base/file_locks.hpp"
#include "profiler/base/progress.hpp"
#include "profiler/decode/native/slot_reader.hpp"
#include "profiler/decode/native/slow_call_walk.hpp"
#include "profiler/decode/native/stored_walk.hpp"
#include "profiler/decode/sampled_spans.hpp"

namespace tare::detail {
namespace {

using native::Damage;

InputFile locked(InputFile file) {
    lock_for_reading(file.descriptor());
    return file;
}

native::LongFileHeader header_of(const InputFile& file) {
    native::LongFileHeader header;
    // A short file ends within the room for extents.
    if (!file.read_object(0, header) && file.size() < sizeof(native::FileHeader)) {
        throw std::runtime_error{"the file is cut off within its header"};
    }
    if (header.version == 0 || header.version > native::format_version) {
        throw std::runtime_error{fmt::format(
            "this trace has format {}, and this tare reads formats 1 to {}. Use a newer tare",
            header.version, native::format_version)};
    }
    return header;
}

class NativeTrace final : public TraceSource {
public:
    explicit NativeTrace(InputFile file)
        : file_{locked(std::move(file))},
          is_live_{header_of(file_).is_live != 0},
          recording_{is_live_ ? native::read_slots(file_, header_of(file_).version)
                              : native::StoredRecording{}},
          index_{file_, header_of(file_), recording_} {
        if (!index_.facts) {
            throw std::runtime_error{"the file is damaged or cut off before its first event"};
        }
        facts_ = *index_.facts;
        for (const auto& [number, lane] : index_.lanes) {
            if (lane.thread && number != native::process_lane) {
                threads_[number] = std::make_shared<const ThreadInfo>(*lane.thread);
            }
        }
        // Up to version 2, the last facts came with the records of all the slots.
        if (index_.is_finished && index_.version < 3) {
            recording_ = {};
        }
        if (const std::optional<native::Progress> progress = recording_.progress) {
            take_in(*progress);
        }
        if (!index_.is_finished && (!is_live_ || !index_.has_every_chunk)) {
            facts_.warnings.emplace_back(
                "the file is cut off or damaged. The events before the damage are used.");
        }
    }

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return facts_; }

    [[nodiscard]] std::vector<ThreadInfo> threads() const override {
        std::vector<ThreadInfo> all;
        all.reserve(threads_.size());
        for (const auto& [lane, thread] : threads_) {
            all.push_back(*thread);
            all.back().has_totals = thread->has_totals || keeps_slow_calls();
        }
        return all;
    }

    TraceFacts visit(TraceVisitor& visitor) const override {
        Reading reading{.facts = facts_};
        keeps_slow_calls() ? visit_slow_calls(visitor, reading) : visit_all_calls(visitor, reading);
        // Events in a lane that has no thread are damage too.
        const auto is_unread = [&](const auto& lane) {
            return !lane.second.chunks.empty() && lane.first != native::async_lane &&
                   !threads_.contains(lane.first);
        };
        if (reading.has_damage || lacks_chunks_ || std::ranges::any_of(index_.lanes, is_unread)) {
            reading.facts.warnings.emplace_back(
                "a part of the file is damaged. The threads that it held lack their later events.");
        }
        return std::move(reading.facts);
    }

private:
    /// The state of one visit.
    struct Reading {
        TraceFacts facts;
        /// The threads already reported to the visitor.
        native::Threads threads{};
        std::string buffer{};
        std::uint64_t bytes_read = 0;
        bool has_damage = false;
    };

    /// True of the file that such a program recorded into, and not of a trace saved from it.
    [[nodiscard]] bool keeps_slow_calls() const { return facts_.kept_slow && recording_.progress; }

    void visit_all_calls(TraceVisitor& visitor, Reading& reading) const {
        AsyncPairs async_pairs{visitor};
        native::StoredWalk stored{
            recording_, index_.version, names_, async_pairs,
            [&](std::uint64_t offset) { return read_chunk(offset, reading); }};
        stored.walk().pauses = facts_.pauses;
        for (const auto& [lane, thread] : threads_) {
            visitor.thread(*thread);
            if (const auto counts = counts_.find(lane); counts != counts_.end()) {
                visit_sampled_nodes(counts->second, visitor);
            }
            native::LaneDecoder decoder{index_.version, reading.threads, names_, async_pairs,
                                        visitor};
            reading.threads[lane] = thread;
            const bool has_all_records = read_chunks(lane, decoder, reading);
            Walker walker{stored.walk(), thread, visitor, decoder.take_open_ranges(),
                          decoder.now_ns()};
            read_blocks(thread, has_all_records, lane, stored, walker, reading);
        }
        stored.give_remaining_halves();
        // This lane should hold no range, so any in a damaged file are discarded.
        struct : TraceVisitor {
        } no_one;
        native::LaneDecoder decoder{index_.version, reading.threads, names_, async_pairs, no_one};
        read_chunks(native::async_lane, decoder, reading);
        async_pairs.finish(reading.facts.duration_ns, facts_.pauses);
        stored.walk().add_to(reading.facts);
    }

    void visit_slow_calls(TraceVisitor& visitor, Reading& reading) const {
        native::SlowCallWalk walk{
            facts_.kept_slow.value_or(SlowRule{}), visitor, recording_, names_,
            [&](std::uint64_t offset) { return read_chunk(offset, reading); }};
        walk.stored().walk().pauses = facts_.pauses;
        if (checkpoint_.sequence > 0) {
            walk.restore(checkpoint_.payload, process_info().process);
        }
        for (const auto& [lane, thread] : threads_) {
            Walker& walker = walk.switch_to(thread);
            ThreadInfo as_visited = *thread;
            as_visited.has_totals = true;
            reading.threads[lane] = std::make_shared<const ThreadInfo>(std::move(as_visited));
            native::LaneDecoder decoder{index_.version, reading.threads, names_, walk.async_pairs(),
                                        visitor};
            read_chunks(lane, decoder, reading);
            // The records end inside a slow call if the checkpoint does, unless they are damaged.
            if (std::vector<Span> open = decoder.take_open_ranges();
                open.size() != walk.ranges_passed_on()) {
                Walker{walk.stored().walk(), thread, visitor, std::move(open), decoder.now_ns()}
                    .finish(0);
                walk.forget_kept_calls();
                reading.has_damage = true;
            }
            read_blocks(thread, true, lane, walk.stored(), walker, reading);
        }
        walk.reopen_async_spans();
        walk.stored().give_remaining_halves();
        walk.async_pairs().finish(reading.facts.duration_ns, facts_.pauses);
        walk.keeper().finish();
        walk.stored().walk().add_to(reading.facts);
    }

    /// Walks the lane's blocks, unless damage came before them, and ends its open ranges.
    void read_blocks(const std::shared_ptr<const ThreadInfo>& thread, bool is_whole,
                     std::uint32_t lane, native::StoredWalk& stored, Walker& walker,
                     Reading& reading) const {
        if (const auto blocks = recording_.threads.find(lane);
            is_whole && blocks != recording_.threads.end()) {
            is_whole = stored.read(blocks->second, thread, walker);
        }
        reading.has_damage = reading.has_damage || !is_whole;
        // After damage, a range is known to have lasted only until then.
        walker.finish(is_whole ? reading.facts.duration_ns : 0);
        reading.facts.duration_ns = std::max(reading.facts.duration_ns, walker.now_ns());
    }

    std::string_view read_chunk(std::uint64_t offset, Reading& reading) const {
        const std::string_view payload = index_.read_chunk(offset, reading.buffer);
        report_progress(reading.bytes_read += reading.buffer.size(), index_.bytes);
        return payload;
    }

    /// Returns false if it met damage.
    bool read_chunks(std::uint32_t lane, native::LaneDecoder& decoder, Reading& reading) const {
        const auto found = index_.lanes.find(lane);
        try {
            for (const auto [offset, checkpoint] :
                 found != index_.lanes.end() ? std::span{found->second.chunks}
                                             : std::span<const native::ChunkIndex::Records>{}) {
                if (checkpoint <= checkpoint_.sequence) {
                    decoder.read(read_chunk(offset, reading));
                }
            }
            return true;
        } catch (const Damage&) {
            reading.has_damage = true;
            return false;
        }
    }

    void take_in(const native::Progress& progress) {
        const Timeline timeline{progress.start, progress.now};
        if (progress.start.ticks >> 63U != 0 || timeline.duration_ns() > native::latest_time_ns ||
            !timeline.can_place(recording_.last_copied_tick)) {
            throw std::runtime_error{"the file's times are damaged"};
        }
        facts_.duration_ns =
            std::max(timeline.duration_ns(), timeline.nanoseconds(recording_.last_copied_tick));
        facts_.start_unix_ns = std::max(facts_.start_unix_ns, progress.start_unix_ns);
        facts_.start_monotonic_ns = timeline.origin_ns();
        facts_.pauses = recording_.pauses(timeline, facts_.duration_ns);
        facts_.losses = progress.losses;
        facts_.call_sites = recording_.names.call_sites();
        facts_.unmatched_ends = progress.unmatched_ends;
        if (recording_.range_cost_ns) {
            facts_.range_cost_ns = recording_.range_cost_ns;
        }
        if (progress.is_sampled != 0) {
            facts_.sampling = sampling_of(progress.samples, facts_.duration_ns);
        }
        if (keeps_slow_calls()) {
            take_in_checkpoint();
        }
        bool has_all = !recording_.has_damage || index_.is_finished;
        for (auto& [number, thread] : recording_.threads) {
            has_all = take_in_thread(number, thread, progress) && has_all;
        }
        if (is_live_ && progress.has_ended == 0) {
            facts_.warnings.push_back(fmt::format(
                "its program is still running, or ended without finishing the file. The "
                "ranges that were open are unfinished.{}",
                has_all ? "" : " Some threads' last events could not be read."));
        } else {
            lacks_chunks_ = !has_all;
        }
        if (progress.restarts > 0) {
            facts_.add_cause_of_drops(
                "the file was truncated while its program ran, and lost its contents. The dropped "
                "count may be an estimate");
        }
        if (progress.failure != 0 && progress.losses.ranges + progress.losses.marks > 0) {
            facts_.add_cause_of_drops(cause_of_no_room(static_cast<int>(progress.failure)));
        }
    }

    /// What all of a recording's threads share.
    [[nodiscard]] ThreadInfo process_info() const {
        const auto lane = index_.lanes.find(native::process_lane);
        return lane != index_.lanes.end() ? lane->second.thread.value_or(ThreadInfo{})
                                          : ThreadInfo{};
    }

    void take_in_checkpoint() {
        checkpoint_ = std::move(recording_.notes[native::ChunkType::checkpoint]);
        if (checkpoint_.sequence == 0) {
            return;
        }
        auto [next_blocks, threads] = native::SlowCallWalk::outline_of(checkpoint_.payload);
        next_blocks_ = std::move(next_blocks);
        for (ThreadInfo& thread : threads) {
            recording_.threads.try_emplace(thread.number);
            thread.process = process_info().process;
            threads_[thread.number] = std::make_shared<const ThreadInfo>(thread);
        }
    }

    /// Returns false if some of its blocks cannot be used.
    bool take_in_thread(std::uint32_t number, native::StoredThread& stored,
                        const native::Progress& progress) {
        if (index_.is_finished) {
            std::erase_if(stored.blocks, [](const auto& block) { return block.is_copy; });
        }
        const auto lane = index_.lanes.find(number);
        const auto walked = next_blocks_.find(number);
        const std::uint32_t first = walked != next_blocks_.end() ? walked->second
                                    : lane != index_.lanes.end() ? lane->second.blocks
                                                                 : 0;
        std::erase_if(stored.blocks, [&](const auto& block) { return block.sequence < first; });
        const bool has_all =
            stored.keep_unbroken_run(progress.restarts == 0 ? std::optional{first} : std::nullopt,
                                     progress.keeps_newest != 0);
        if (ThreadCounts counts = stored.counts(recording_.names, index_.version);
            !counts.nodes.empty()) {
            add_to_facts(counts_[number] = std::move(counts), facts_);
        }
        const bool is_known = threads_.contains(number);
        if (number == native::async_lane ||
            (stored.blocks.empty() && !counts_.contains(number) && !is_known)) {
            return has_all;
        }
        ThreadInfo thread = process_info();
        thread.number = number;
        thread.rank = progress.rank >= 0 ? std::to_string(progress.rank) : "";
        // Only a chunk has the name that a thread was given through NVTX.
        const bool has_later_name =
            stored.name && progress.name_encoding == native::NameEncoding::interned;
        thread.name =
            is_known && !has_later_name ? threads_[number]->name : stored.name.value_or("");
        thread.system_thread = stored.system_thread != 0 || !is_known
                                   ? stored.system_thread
                                   : threads_[number]->system_thread;
        threads_[number] = std::make_shared<const ThreadInfo>(std::move(thread));
        return has_all;
    }

    InputFile file_;
    bool is_live_;
    native::StoredRecording recording_;
    native::ChunkIndex index_;
    TraceFacts facts_;
    native::Threads threads_;
    std::map<std::uint32_t, ThreadCounts> counts_;  ///< Of a sampled recording's threads.
    // Of a recording that keeps only slow calls.
    native::StoredNote checkpoint_;
    native::SlowCallWalk::NextBlocks next_blocks_;
    bool lacks_chunks_ = false;
    mutable native::SharedNames names_;
};

}  // namespace

std::string cause_of_no_room(int failure) {
    if (failure == ENOSPC || failure == EDQUOT) {
        return "the disk was full";
    }
    if (failure == EAGAIN) {
        return "the allocator held them while the file was being made";
    }
    if (failure == EIO) {
        return "the disk was full, or failed";
    }
    return failure == ETIMEDOUT
               ? "the disk did not keep pace"
               : "the file could not grow: " + std::generic_category().message(failure);
}

bool is_native_trace(const std::filesystem::path& path) {
    std::array<char, native::magic.size()> start{};
    // Peeking at a pipe would consume its first bytes.
    std::error_code another_reader_will_say;
    return is_regular_file(path, another_reader_will_say) &&
           InputFile{path}.read_object(0, start) && start == native::magic;
}

std::shared_ptr<const TraceSource> open_native_trace(InputFile file) {
    return std::make_shared<const NativeTrace>(std::move(file));
}

}  // namespace tare::detail
