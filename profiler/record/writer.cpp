#include "profiler/record/writer.hpp"

#include <unistd.h>

#include <algorithm>

#include "profiler/base/fault_guard.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/flight_recorder.hpp"
#include "profiler/record/nesting.hpp"
#include "profiler/record/object_pool.hpp"
#include "profiler/record/session.hpp"
#include "profiler/record/thread_state.hpp"

namespace tare::detail {
namespace {

constinit ObjectPool<Writer> writer_pool;  // Guarded by the session lock.

/// With no `cursor`, the writer has its own. Null on failure.
Writer* add_writer(ThreadState& thread, Channel& channel, Cursor* cursor) noexcept {
    const std::lock_guard lock{session_mutex};
    Writer* const writer = writer_pool.make();
    if (writer != nullptr) {
        writer->cursor = cursor != nullptr ? cursor : &writer->own_cursor;
        writer->cursor->writer = writer;
        writer->channel = writer->own_cursor.channel = &channel;
        writer->next_in_thread = std::exchange(thread.writers, writer);
    }
    return writer;
}

/// Returns the block that is left over.
Block* hand_in_last_block(Session& session, Writer& writer) noexcept {
    Block* left_over = nullptr;
    const auto words = static_cast<std::size_t>(writer.written_end() - writer.block->begin());
    if (Block* const fitted = writer.file != nullptr ? nullptr : exact_fit_block(words)) {
        session.bytes -= writer.block->bytes - fitted->bytes;
        writer.channel->full.store_relaxed(false);
        left_over = writer.move_into(fitted);
    }
    writer.block->is_last = true;
    session.seal_block_of(writer, nullptr);
    return left_over;
}

void let_go_of_tree(Writer& writer) noexcept {
    if (CallTree* const tree = std::exchange(writer.tree, nullptr)) {
        tree->release();
    }
}

/// Needs the session lock. Returns false if there is no memory for it.
bool start_counting(Session& session, Writer& writer) noexcept {
    writer.tree = session.sampled.take_tree(session.setup.file);
    if (writer.tree != nullptr) {
        writer.open_counting();
    }
    return writer.tree != nullptr;
}

/// For a writer that was in the session before a pause. Needs the session lock.
void rejoin(Session& session, Writer& writer) noexcept {
    if (writer.tree != nullptr) {
        writer.tree->start_again();
        writer.open_counting();
        return;
    }
    session.seal_block_of(writer, nullptr);
    writer.usage = UsageMeter{session.usage_period};
    writer.skipped_depth = 0;
    writer.lost_ends = max_value;  // All that were open.
}

/// A recording in a file starts its threads only at its first event. So does the child of a fork.
void start_threads_if_due(Channel& channel, Epoch epoch) noexcept {
    RecordingFile* file = nullptr;
    Epoch session_id = off;
    change_if_running(channel, epoch, [&](const Session& session) {
        file = session.setup.file;
        session_id = channel.session_id.load_relaxed();
    });
    if (file == nullptr || file->prepare()) {
        start_sampler_if_due(channel, session_id);
    }
    if (file != nullptr) {
        renew_fault_guard();
    }
}

}  // namespace

void Writer::open_counting() const noexcept {
    auto* const tree_cursor = reinterpret_cast<std::byte*>(static_cast<CallTreeCursor*>(tree));
    cursor->next.store_relaxed(reinterpret_cast<Word*>(tree_cursor + sampling_tag));
}

Block* Writer::switch_to(Block* fresh) noexcept {
    const auto nesting = static_cast<std::uint32_t>(cursor->nesting.load_relaxed());
    const auto deeper =
        static_cast<std::int32_t>(nesting - std::exchange(nesting_at_start, nesting));
    if (const std::int64_t upkeep = std::exchange(upkeep_words, 0); block != nullptr) {
        // A beginning has two words, and an end has one.
        const std::int64_t words = written_end() - block->begin() - upkeep;
        block->likely_ranges = static_cast<std::uint32_t>(
            std::clamp<std::int64_t>((words + deeper) / 3, 0, max_value));
    }
    cursor->limit.store_relaxed(0);
    cursor->next.store_relaxed(fresh != nullptr ? fresh->begin() : nullptr);
    side_store = fresh != nullptr ? fresh->side_store.get() : nullptr;
    ready_bytes = fresh != nullptr ? fresh->bytes : 0;
    return std::exchange(block, fresh);
}

Block* Writer::move_into(Block* larger) noexcept {
    Word* const end = std::copy(block->begin(), written_end(), larger->begin());
    larger->side_store = block->side_store;
    larger->sequence = block->sequence;
    larger->skim = std::exchange(block->skim, {});
    Block* const left = switch_to(larger);
    cursor->next.store_relaxed(end);
    return left;
}

ChannelCursor* cursor_in(Channel& channel, ChannelCursor*& remembered_in) noexcept {
    ThreadState* const thread = this_thread_state();
    Writer* writer = thread != nullptr ? thread->writers : nullptr;
    while (writer != nullptr && writer->channel != &channel) {
        writer = writer->next_in_thread;
    }
    if (writer == nullptr && thread != nullptr && !session_mutex.is_held_by_this_thread()) {
        writer = add_writer(*thread, channel, nullptr);
    }
    if (writer == nullptr) {
        return remembered_in = nullptr;
    }
    writer->remembered_in = &remembered_in;
    return remembered_in = &writer->own_cursor;
}

bool join_session(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind) noexcept {
    if (session_mutex.is_held_by_this_thread()) {
        return false;
    }
    close_forwarded(cursor);
    start_threads_if_due(channel, epoch);
    // This may allocate, and a range in the host's allocator may then have joined already.
    if (ThreadState* const thread = this_thread_state();
        thread != nullptr && cursor.writer == nullptr) {
        add_writer(*thread, channel, &cursor);
    }
    if (cursor.writer != nullptr) {
        skim_block_of(writer_of(cursor));  // For the case that it rejoins, and so seals it.
    }
    BlockList left_over;
    const std::lock_guard lock{session_mutex};
    if (channel.epoch.load_relaxed() != epoch || cursor.epoch() == epoch) {
        return cursor.epoch() == epoch;
    }
    Session& session = *channel.session;
    if (cursor.writer == nullptr) {
        session.losses += losses_of(kind);
        return false;
    }
    Writer& writer = writer_of(cursor);
    const Setup& setup = session.setup;
    start_nesting(channel, cursor, setup.hot_path == HotPath::own_clock);
    if (session_of(writer) == &session) {
        writer.epoch = epoch;
        rejoin(session, writer);
        return true;
    }
    // No session lists this writer now, so no stopper can be looking at it.
    if (Block* const earlier = writer.switch_to(nullptr)) {
        left_over.append(earlier);
    }
    let_go_of_tree(writer);
    if (setup.samples && !start_counting(session, writer)) {
        writer.epoch = off;
        session.losses += losses_of(kind);
        return false;
    }
    static_cast<WriterProgress&>(writer) = {.session_id = channel.session_id.load_relaxed(),
                                            .read_clock = setup.clock.now,
                                            .run_probe = setup.clock.run_probe,
                                            .hot_path = setup.hot_path,
                                            .decode_name = setup.decode_name,
                                            .name_words = setup.name_words,
                                            .observer = setup.observer,
                                            .forwarder = setup.forwarder,
                                            .file = setup.file,
                                            .keeps_newest = setup.keeps_newest,
                                            .may_jump = !setup.clock.counts_nanoseconds,
                                            .system_thread = static_cast<std::uint32_t>(gettid()),
                                            .usage = UsageMeter{session.usage_period}};
    writer.has_back_end =
        setup.samples || setup.forwarder != nullptr || setup.device_timer != nullptr;
    for (auto* count : {&writer.dropped_ranges, &writer.dropped_marks, &writer.dropped_inputs}) {
        count->store(0, std::memory_order_relaxed);
    }
    writer.epoch = epoch;
    cursor.base = session.start.ticks;
    session.add(writer);
    return true;
}

void retire_writer(Cursor& cursor) noexcept {
    if (cursor.writer == nullptr) {
        return;
    }
    Writer& writer = writer_of(cursor);
    close_forwarded(cursor);
    skim_block_of(writer);
    if (writer.remembered_in != nullptr) {
        *writer.remembered_in = nullptr;
    }
    Writer** link = &existing_thread_state()->writers;
    while (*link != &writer) {
        link = &(*link)->next_in_thread;
    }
    *link = writer.next_in_thread;

    Block* left_over = nullptr;
    {
        const std::lock_guard lock{session_mutex};
        if (Session* const session = session_of(writer)) {
            session->remove(writer);
            left_over = writer.block != nullptr ? hand_in_last_block(*session, writer) : nullptr;
            if (writer.tree != nullptr) {
                settle_exiting_thread(*session, writer);
                session->sampled.give_back(*writer.tree);
            }
        } else {
            left_over = writer.switch_to(nullptr);
        }
        let_go_of_tree(writer);
        cursor.writer = nullptr;
        writer_pool.recycle(&writer);
    }
    release_block(left_over);
}

}  // namespace tare::detail
