#include "profiler/decode/native/slow_call_walk.hpp"

#include <algorithm>
#include <ranges>

#include "profiler/formats/lane_encoder.hpp"

namespace tare::detail::native {
namespace {

// The parts of a checkpoint, which formats/native.md specifies.

struct SavedThread {
    ThreadInfo info;
    CallTotals totals;
    std::vector<CallTallier::OpenCall> open_calls;
    std::int64_t now_ns = 0;
    std::string open_ranges;  ///< As records, in which they all end.
    std::size_t call_depth = 0;
    bool is_kept = false;
    std::string held;  ///< As records.
};

struct SavedHalf {
    std::uint64_t id = 0;
    std::int64_t at_ns = 0;
    // Only a beginning has these.
    std::optional<ThreadInfo> thread{};
    std::string name{};
    Span span{};
};

struct NextBlock {
    std::uint32_t thread = 0;
    std::uint32_t sequence = 0;
};

struct Checkpoint {
    std::vector<NextBlock> next_blocks;
    std::vector<SavedThread> threads;
    std::vector<SavedHalf> halves;
    std::uint64_t unmatched_ends = 0;
    std::uint64_t skipped_events = 0;
    std::uint64_t too_deep_ranges = 0;
    Calibration probes;
};

void fields(auto& archive, SavedThread& thread) {
    archive(thread.info, thread.totals, thread.open_calls, thread.now_ns, thread.open_ranges,
            thread.call_depth, thread.is_kept, thread.held);
}
void fields(auto& archive, SavedHalf& half) {
    archive(half.id, half.at_ns, half.thread, half.name, half.span);
}
void fields(auto& archive, NextBlock& next) { archive(next.thread, next.sequence); }
void fields(auto& archive, Checkpoint& saved) {
    archive(saved.next_blocks, saved.threads, saved.halves, saved.unmatched_ends,
            saved.skipped_events, saved.too_deep_ranges, saved.probes);
}

bool is_time(std::int64_t time_ns) { return time_ns >= 0 && time_ns <= latest_time_ns; }

bool is_sound(const SavedThread& thread) {
    return thread.totals.is_sound() && is_time(thread.now_ns) &&
           thread.call_depth <= thread.open_calls.size() &&
           std::ranges::all_of(thread.open_calls, [&](const CallTallier::OpenCall& call) {
               return call.path < thread.totals.paths.size() && call.children.length_ns >= 0 &&
                      call.children.overhead_ns >= 0 && call.children.off_cpu_ns >= 0;
           });
}

std::string records_of(const std::vector<Span>& open_ranges) {
    LaneEncoder encoder;
    std::ranges::for_each(open_ranges, [&](const Span& range) { encoder.begin(range); });
    std::ranges::for_each(std::views::reverse(open_ranges),
                          [&](const Span& range) { encoder.end(range); });
    return std::string{encoder.waiting()};
}

}  // namespace

SlowCallWalk::SlowCallWalk(const SlowRule& rule, TraceVisitor& next,
                           const StoredRecording& recording, SharedNames& texts,
                           std::function<std::string_view(std::uint64_t)> read_chunk)
    : texts_{texts},
      keeper_{rule, next},
      async_pairs_{keeper_},
      stored_{recording, format_version, texts, async_pairs_, std::move(read_chunk)} {
    stored_.walk().passes_bare_events_by_layer = true;
}

SlowCallWalk::Outline SlowCallWalk::outline_of(std::string_view checkpoint) {
    Outline outline;
    const auto saved = Unpacker{checkpoint, format_version}.take<Checkpoint>();
    for (const auto& [thread, sequence] : saved.next_blocks) {
        outline.next_blocks[thread] = sequence;
    }
    for (const SavedThread& thread : saved.threads) {
        outline.threads.push_back(thread.info);
    }
    for (const SavedHalf& half : saved.halves) {
        if (half.thread) {
            outline.threads.push_back(*half.thread);
        }
    }
    return outline;
}

std::string SlowCallWalk::save(const NextBlocks& next_blocks) {
    const Walk& walk = stored_.walk();
    Checkpoint saved{{},
                     {},
                     {},
                     walk.unmatched_ends,
                     walk.skipped_events,
                     walk.too_deep_ranges,
                     walk.calibration()};
    for (const auto& [thread, sequence] : next_blocks) {
        saved.next_blocks.push_back({thread, sequence});
    }
    for (const auto& [key, thread] : keeper_.threads()) {
        const auto walker = walkers_.find(thread.info.number);
        const bool has_walker = walker != walkers_.end();
        LaneEncoder held;
        thread.held.replay(held);
        saved.threads.push_back({thread.info, thread.tallier.totals(), thread.tallier.open(),
                                 has_walker ? walker->second.now_ns() : 0,
                                 has_walker ? records_of(walker->second.open_ranges()) : "",
                                 thread.call_depth, thread.is_kept, std::string{held.waiting()}});
    }
    for (const auto& [id, half] : async_pairs_.beginnings()) {
        saved.halves.push_back(
            {id, half.span.start_ns, *half.thread, std::string{half.span.name}, half.span});
    }
    for (const auto& [id, end_ns] : async_pairs_.ends()) {
        saved.halves.push_back({id, end_ns});
    }
    Packer packer;
    packer(saved);
    return std::string{packer.bytes()};
}

std::vector<Span> SlowCallWalk::read_records(std::string_view records, TraceVisitor& visitor) {
    const Threads none;
    LaneDecoder decoder{format_version, none, texts_, async_pairs_, visitor};
    decoder.read(records);
    return decoder.take_open_ranges();
}

void SlowCallWalk::restore(std::string_view checkpoint, std::uint32_t process) {
    auto saved = Unpacker{checkpoint, format_version}.take<Checkpoint>();
    for (SavedThread& thread : saved.threads) {
        thread.info.process = process;
        struct : TraceVisitor {
            std::vector<Span> ranges;
            void end(const Span& range) override { ranges.push_back(range); }
        } open;
        read_records(is_sound(thread) ? thread.open_ranges : throw Damage{}, open);
        std::ranges::reverse(open.ranges);
        SlowCallKeeper::Thread state{
            thread.info, CallTallier{keeper_.names(), std::move(thread.totals), thread.open_calls},
            thread.call_depth, 0, thread.is_kept};
        const bool holds = thread.call_depth > 0 && !thread.is_kept;
        if (open.ranges.size() != thread.open_calls.size() ||
            read_records(thread.held, state.held).size() !=
                (holds ? open.ranges.size() + 1 - thread.call_depth : 0) ||
            walkers_.contains(thread.info.number)) {
            throw Damage{};
        }
        state.call_start_ns =
            thread.call_depth > 0 ? open.ranges[thread.call_depth - 1].start_ns : 0;
        keeper_.threads().emplace(std::pair{thread.info.process, thread.info.number},
                                  std::move(state));
        if (thread.now_ns > 0 || !open.ranges.empty()) {
            walkers_.try_emplace(thread.info.number, stored_.walk(),
                                 std::make_shared<const ThreadInfo>(thread.info), keeper_,
                                 std::move(open.ranges), thread.now_ns);
        }
    }
    for (SavedHalf& half : saved.halves) {
        if (!is_time(half.at_ns)) {
            throw Damage{};
        }
        if (!half.thread) {
            async_pairs_.end(half.id, half.at_ns);
            continue;
        }
        const std::lock_guard lock{texts_.mutex};
        half.span.name_id = texts_.texts.id_of(half.name);
        half.span.name = texts_.texts[half.span.name_id];
        half.span.start_ns = half.at_ns;
        half.span.overhead_ns = 0;
        half.thread->process = process;
        restored_beginnings_[half.id] = {half.span,
                                         std::make_shared<const ThreadInfo>(*half.thread)};
    }
    Walk& walk = stored_.walk();
    walk.unmatched_ends = saved.unmatched_ends;
    walk.skipped_events = saved.skipped_events;
    walk.too_deep_ranges = saved.too_deep_ranges;
    walk.probes = saved.probes.is_sound() ? saved.probes : throw Damage{};
}

void SlowCallWalk::reopen_async_spans() {
    for (auto& [id, half] : std::exchange(restored_beginnings_, {})) {
        async_pairs_.begin(id, std::move(half.span), std::move(half.thread));
    }
}

Walker& SlowCallWalk::switch_to(const std::shared_ptr<const ThreadInfo>& thread) {
    keeper_.thread(*thread);
    present_ = &keeper_.state_of(*thread);
    return walkers_
        .try_emplace(thread->number, stored_.walk(), thread, keeper_, std::vector<Span>{}, 0)
        .first->second;
}

std::size_t SlowCallWalk::ranges_passed_on() const {
    return present_->is_kept && present_->call_depth > 0
               ? present_->tallier.open().size() + 1 - present_->call_depth
               : 0;
}

void SlowCallWalk::forget_kept_calls() {
    for (auto& [key, thread] : keeper_.threads()) {
        if (std::exchange(thread.is_kept, false)) {
            thread.call_depth = 0;
        }
    }
}

void SlowCallWalk::finish_thread(std::uint32_t number, std::int64_t end_ns) {
    if (auto walker = walkers_.extract(number)) {
        walker.mapped().finish(end_ns);
    }
}

void SlowCallWalk::add_to_several(const ThreadInfo& from, const CallTotals& totals) {
    ThreadInfo several = from;
    several.number = several_threads;
    several.name = "(several threads)";
    several.system_thread = 0;
    keeper_.state_of(several).tallier.add(totals);
}

void SlowCallWalk::merge_finished_threads(std::size_t most) {
    SlowCallKeeper::Threads& threads = keeper_.threads();
    std::size_t finished = 0;
    for (auto thread = threads.begin(); thread != threads.end();) {
        const ThreadInfo& info = thread->second.info;
        if (info.number != several_threads && !walkers_.contains(info.number) &&
            ++finished > most) {
            add_to_several(info, thread->second.tallier.totals());
            thread = threads.erase(thread);
        } else {
            ++thread;
        }
    }
    present_ = nullptr;
}

void SlowCallWalk::merge_all_totals() {
    merge_finished_threads(0);
    for (auto& [key, thread] : keeper_.threads()) {
        if (thread.info.number != several_threads) {
            add_to_several(thread.info, thread.tallier.take_totals());
        }
    }
}

}  // namespace tare::detail::native
