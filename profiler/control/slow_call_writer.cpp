#include "profiler/control/slow_call_writer.hpp"

#include <unistd.h>

#include <limits>

namespace tare::detail {
namespace {

constexpr std::uint32_t has_exited_for_good = std::numeric_limits<std::uint32_t>::max();

}  // namespace

SlowCallWriter::SlowCallWriter(SlowRule rule, std::size_t memory_limit, RecordingFile& file,
                               const PauseSwitch& pauses, native::NameEncoding encoding,
                               ChunkMaker& maker)
    : rule_{std::move(rule)},
      memory_limit_{memory_limit},
      pauses_{pauses},
      maker_{maker},
      note_{file, native::ChunkType::checkpoint} {
    recording_.progress.emplace().name_encoding = encoding;
    renew_walk("");
}

void SlowCallWriter::renew_walk(std::string_view checkpoint) {
    auto texts = std::make_unique<native::SharedNames>();
    auto walk = std::make_unique<native::SlowCallWalk>(rule_, static_cast<TraceVisitor&>(*this),
                                                       recording_, *texts, nullptr);
    if (!checkpoint.empty()) {
        walk->restore(checkpoint, static_cast<std::uint32_t>(getpid()));
        walk->reopen_async_spans();
    }
    walk_ = std::move(walk);
    texts_ = std::move(texts);
}

void SlowCallWriter::follow(const native::Progress& progress) {
    recording_.progress = progress;
    recording_.names.add_own_names();
    walk_->stored().walk().pauses = native::pauses_at(
        pauses_.switches(), {progress.start, progress.now}, native::latest_time_ns);
}

void SlowCallWriter::add(const Piece& piece) {
    const std::uint32_t number = piece.thread.number;
    std::shared_ptr<const ThreadInfo>& thread = threads_[number];
    if (ThreadInfo info = maker_.info_of(piece.thread, piece.block->system_thread);
        thread == nullptr || thread->name != info.name) {
        info.process = static_cast<std::uint32_t>(getpid());
        thread = std::make_shared<const ThreadInfo>(std::move(info));
    }
    Walker* walker = &walk_->switch_to(thread);
    // Where a block is missing, no later end can be matched with the ranges that were open.
    if (std::exchange(next_blocks_[number], piece.block->sequence + 1) != piece.block->sequence) {
        walk_->finish_thread(number);
        walker = &walk_->switch_to(thread);
    }
    const native::Progress progress = recording_.progress.value_or(native::Progress{});
    if (!walk_->stored().read(piece.events, progress, *walker)) {
        walk_->finish_thread(number);
    }
    if (piece.block->is_last) {
        walk_->finish_thread(number, Timeline{progress.start, progress.now}.duration_ns());
        next_blocks_[number] = has_exited_for_good;
        threads_.erase(number);
    }
}

native::LaneEncoder& SlowCallWriter::encoder_of(const ThreadInfo& thread) {
    const auto [encoder, is_new] = encoders_.try_emplace(thread.number);
    if (is_new) {
        encoder->second.reset_reader();
        maker_.add_thread(
            {.number = thread.number, .name = thread.name, .system_thread = thread.system_thread});
    }
    return encoder->second;
}

void SlowCallWriter::async_span(const Span& span, const ThreadInfo& began_on) {
    encoder_of(began_on).add_async_span(span, began_on.number);
}

bool SlowCallWriter::is_checkpoint_due(std::size_t walked_bytes) const {
    constexpr std::size_t least_bytes = std::size_t{256} << 10;
    return lacks_checkpoint_ ||
           walked_bytes >=
               std::min(memory_limit_ / 4, std::max(least_bytes, 4 * note_.chunk().size()));
}

void SlowCallWriter::add_records() {
    for (auto& [lane, encoder] : encoders_) {
        maker_.add_records(encoder, lane, note_.next_sequence());
    }
    encoders_.clear();
}

bool SlowCallWriter::write_checkpoint() {
    // A server may start a thread for each request, or give each a name of its own.
    constexpr std::size_t most_finished_threads = 256;
    constexpr std::size_t most_names = 100'000;
    // A slot holds four times as much, and the totals of one thread are bounded.
    constexpr std::size_t most_bytes = std::size_t{8} << 20;
    walk_->merge_finished_threads(most_finished_threads);
    std::string checkpoint = walk_->save(next_blocks_);
    if (checkpoint.size() > most_bytes) {
        walk_->merge_all_totals();
        checkpoint = walk_->save(next_blocks_);
    }
    if (texts_->texts.size() > most_names) {
        renew_walk(checkpoint);
    }
    lacks_checkpoint_ = false;
    return settle_checkpoint(note_.write(checkpoint));
}

bool SlowCallWriter::retry_checkpoint() { return settle_checkpoint(note_.copy_to_slot()); }

bool SlowCallWriter::settle_checkpoint(bool is_in_file) {
    waits_for_room_ = !is_in_file;
    if (is_in_file) {
        // Their last blocks are about to be freed, so the next checkpoint need not list them.
        std::erase_if(next_blocks_,
                      [](const auto& next) { return next.second == has_exited_for_good; });
    }
    return is_in_file;
}

std::uint64_t SlowCallWriter::ranges() const {
    std::int64_t calls = 0;
    for (const auto& [key, thread] : walk_->keeper().threads()) {
        for (const PathTotals& path : thread.tallier.totals().paths) {
            calls += path.calls;
        }
    }
    return static_cast<std::uint64_t>(calls);
}

void SlowCallWriter::start_over() {
    encoders_.clear();
    walk_->forget_kept_calls();
    note_.forget_slots();
    lacks_checkpoint_ = true;
    waits_for_room_ = false;
}

}  // namespace tare::detail
