#include "profiler/analysis/native_reader.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <tare/strategies/names/interned.hpp>

#include "profiler/analysis/chunk_index.hpp"
#include "profiler/analysis/lane_decoder.hpp"
#include "profiler/analysis/progress.hpp"
#include "profiler/analysis/slot_reader.hpp"
#include "profiler/decode/walker.hpp"
#include "profiler/nvtx/message_decoder.hpp"

namespace tare::detail {
namespace {

using native::Damage;

/// The slots' names have this process's ids, which are not the trace's.
class SlotDecoder final : public MessageDecoder {
public:
    SlotDecoder(const Timeline& timeline, bool has_messages)
        : MessageDecoder{timeline}, has_messages_{has_messages} {}

    void span_begins(Span& span, const Word* name) override {
        span.name_id = 0;
        if (has_messages_) {
            MessageDecoder::span_begins(span, name);
        }
    }

private:
    bool has_messages_;
};

native::FileHeader header_of(const InputFile& file) {
    native::FileHeader header;
    if (!file.read_object(0, header)) {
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
    explicit NativeTrace(const std::filesystem::path& path)
        : file_{path},
          slots_{header_of(file_).is_live != 0 ? native::read_slots(file_) : native::Slots{}},
          index_{file_, header_of(file_)} {
        if (!index_.facts) {
            throw std::runtime_error{"the file is damaged or cut off before its first event"};
        }
        facts_ = *index_.facts;
        for (const auto& [number, lane] : index_.lanes) {
            if (lane.thread && number != native::process_lane) {
                threads_[number] = std::make_shared<const ThreadInfo>(*lane.thread);
            }
        }
        if (index_.has_last_facts) {
            slots_ = {};
        } else if (slots_.header.file.is_live != 0) {
            take_in_slots();
        }
        if (!index_.has_last_facts &&
            (slots_.header.file.is_live == 0 || !index_.has_every_chunk)) {
            facts_.warnings.emplace_back(
                "the file is cut off or damaged. What comes before that is used.");
        }
    }

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return facts_; }

    [[nodiscard]] std::vector<ThreadInfo> threads() const override {
        std::vector<ThreadInfo> all;
        all.reserve(threads_.size());
        for (const auto& [lane, thread] : threads_) {
            all.push_back(*thread);
        }
        return all;
    }

    TraceFacts visit(TraceVisitor& visitor) const override {
        TraceFacts facts = facts_;
        AsyncPairs async_pairs{visitor};
        const bool has_messages = slots_.header.name_encoding == native::NameEncoding::nvtx_message;
        Setup setup{};
        setup.decode_name = has_messages ? &MessageNames::decode : &InternedNames::decode;
        SlotDecoder layer{timeline_, has_messages};
        Walk walk{setup, timeline_, process_rank_, async_pairs, &layer};
        Reading reading;
        for (const auto& [lane, thread] : threads_) {
            visitor.thread(*thread);
            native::LaneDecoder decoder{index_.version, reading.threads, names_, async_pairs,
                                        visitor};
            reading.threads[lane] = thread;
            const bool is_whole = read_chunks(lane, decoder, reading);
            Walker walker{walk, thread, visitor, decoder.take_open_ranges(), decoder.now_ns()};
            if (const auto blocks = slots_.blocks.find(lane);
                is_whole && blocks != slots_.blocks.end()) {
                for (const native::SlotBlock& block : blocks->second) {
                    walker.read(block.events);
                }
            }
            // After damage, a range is known to have lasted only until then.
            walker.finish(is_whole ? facts.duration_ns : 0);
            facts.duration_ns = std::max(facts.duration_ns, decoder.now_ns());
        }
        // This lane holds no range, so one that a damaged file has there goes to no one.
        struct : TraceVisitor {
        } no_one;
        native::LaneDecoder decoder{index_.version, reading.threads, names_, async_pairs, no_one};
        read_chunks(native::async_lane, decoder, reading);
        async_pairs.finish(facts.duration_ns);
        walk.add_to(facts);
        // Events in a lane that has no thread are damage too.
        const auto is_unread = [&](const auto& lane) {
            return !lane.second.chunks.empty() && lane.first != native::async_lane &&
                   !threads_.contains(lane.first);
        };
        if (reading.has_damage || std::ranges::any_of(index_.lanes, is_unread)) {
            facts.warnings.emplace_back(
                "a part of the file is damaged. The threads that it held lack their later events.");
        }
        return facts;
    }

private:
    /// The state of one visit.
    struct Reading {
        /// Those that the visitor has been given.
        native::Threads threads;
        std::string buffer;
        std::uint64_t bytes_read = 0;
        bool has_damage = false;
    };

    /// Returns false if it met damage.
    bool read_chunks(std::uint32_t lane, native::LaneDecoder& decoder, Reading& reading) const {
        const auto found = index_.lanes.find(lane);
        try {
            for (const std::uint64_t offset : found != index_.lanes.end()
                                                  ? std::span{found->second.chunks}
                                                  : std::span<const std::uint64_t>{}) {
                decoder.read(index_.read_chunk(offset, reading.buffer));
                report_progress(reading.bytes_read += reading.buffer.size(), index_.bytes);
            }
            return true;
        } catch (const Damage&) {
            reading.has_damage = true;
            return false;
        }
    }

    void take_in_slots() {
        const native::Progress& progress = slots_.header.progress[slots_.header.current % 2];
        timeline_ = {slots_.header.start, progress.now};
        if (slots_.header.start.ticks >> 63U != 0 ||
            timeline_.duration_ns() > native::latest_time_ns ||
            !timeline_.can_place(slots_.last_tick)) {
            throw std::runtime_error{"the file's times are damaged"};
        }
        facts_.duration_ns =
            std::max(timeline_.duration_ns(), timeline_.nanoseconds(slots_.last_tick));
        facts_.losses = progress.losses;
        facts_.call_sites = std::move(slots_.call_sites);
        facts_.unmatched_ends = progress.unmatched_ends;
        if (std::isfinite(progress.range_cost_ns) && progress.range_cost_ns > 0) {
            facts_.range_cost_ns = progress.range_cost_ns;
        }
        process_rank_ = static_cast<int>(std::max<std::int64_t>(0, progress.rank));

        const auto lane_of = [&](std::uint32_t number) {
            const auto found = index_.lanes.find(number);
            return found != index_.lanes.end() ? &found->second : nullptr;
        };
        const native::ChunkIndex::Lane* const process = lane_of(native::process_lane);
        bool lacks_blocks = slots_.has_damage;
        for (const auto& [number, blocks] : slots_.blocks) {
            const native::ChunkIndex::Lane* const lane = lane_of(number);
            lacks_blocks =
                !slots_.keep_from(number, lane != nullptr ? lane->blocks : 0) || lacks_blocks;
            if (!blocks.empty() && !threads_.contains(number) && number != native::async_lane) {
                ThreadInfo thread =
                    process != nullptr ? process->thread.value_or(ThreadInfo{}) : ThreadInfo{};
                thread.number = number;
                thread.name = blocks.back().label.thread.name.data();
                thread.rank = progress.rank >= 0 ? std::to_string(progress.rank) : "";
                threads_[number] = std::make_shared<const ThreadInfo>(std::move(thread));
            }
        }
        facts_.warnings.push_back(
            fmt::format("its program is still running, or ended without finishing the file. The "
                        "ranges that were open are unfinished.{}",
                        lacks_blocks ? " Some threads' last events could not be read." : ""));
    }

    InputFile file_;
    native::Slots slots_;
    native::ChunkIndex index_;
    TraceFacts facts_;
    native::Threads threads_;
    mutable native::SharedNames names_;
    // For the slots' events.
    Timeline timeline_;
    int process_rank_ = 0;
};

}  // namespace

bool is_native_trace(const std::filesystem::path& path) {
    std::array<char, native::magic.size()> start{};
    // To look at a pipe would take its first bytes.
    std::error_code another_reader_will_say;
    return is_regular_file(path, another_reader_will_say) &&
           InputFile{path}.read_object(0, start) && start == native::magic;
}

std::shared_ptr<const TraceSource> open_native_trace(const std::filesystem::path& path) {
    return std::make_shared<const NativeTrace>(path);
}

}  // namespace tare::detail
