// A thread's life in a recording: joining, taking blocks, and exiting. The host's allocator may
// hold a range, so nothing here calls it under the session lock.

#include "profiler/record/writer.hpp"

#include <pthread.h>

#include <algorithm>
#include <limits>
#include <new>
#include <optional>
#include <utility>

#include <tare/detail/pages.hpp>
#include <tare/detail/posix_clock.hpp>

#include "profiler/record/flight_recorder.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

constinit thread_local bool thread_has_exited = false;

/// Returns the block that the cursor held.
Block* install(Cursor& cursor, Block* block) noexcept {
    cursor.limit.store(0, std::memory_order_relaxed);
    cursor.next.store(block != nullptr ? block->begin() : nullptr, std::memory_order_relaxed);
    cursor.side_store = block != nullptr ? block->side_store.get() : nullptr;
    cursor.ready_bytes = block != nullptr ? block->bytes : 0;
    return std::exchange(cursor.block, block);
}

/// Moves the cursor and its events so far into `block`, and returns the block that it left.
Block* move_into(Cursor& cursor, Block* block) noexcept {
    Word* const end = std::copy(cursor.block->begin(), cursor.next.load(std::memory_order_relaxed),
                                block->begin());
    block->side_store = cursor.block->side_store;
    Block* const left = install(cursor, block);
    cursor.next.store(end, std::memory_order_relaxed);
    return left;
}

/// Gives the cursor's block, if any, to the trace, and goes on in `successor`.
void hand_in(Session& session, Cursor& cursor, Block* successor) noexcept {
    const Word* const end = cursor.next.load(std::memory_order_relaxed);
    if (Block* const full = install(cursor, successor)) {
        session.sealed.seal(full, end);
    }
}

void on_thread_exit(void* cursors) noexcept {
    thread_has_exited = true;
    for (auto* cursor = static_cast<Cursor*>(cursors); cursor != nullptr;
         cursor = cursor->next_in_thread) {
        leave_for_good(*cursor);
    }
}

/// A key rather than a thread_local destructor: key destructors run later, so ranges in the host's
/// own thread_local destructors are still recorded.
bool watch_thread_exit(Channel& channel, Cursor& cursor) noexcept {
    static pthread_key_t key;
    static const bool have_key = pthread_key_create(&key, on_thread_exit) == 0;
    if (cursor.channel == nullptr && have_key) {
        cursor.next_in_thread = static_cast<Cursor*>(pthread_getspecific(key));
        cursor.channel = &channel;  // First, as the next call may allocate and so come back here.
        if (pthread_setspecific(key, &cursor) != 0) {
            cursor.channel = nullptr;
        }
    }
    return cursor.channel != nullptr;
}

/// Room under the memory limit, and how to fill it.
struct Claim {
    Setup setup;
    std::size_t bytes;
};

Block* obtain_block(const Claim& claim, const Block* full) noexcept {
    const Setup& setup = claim.setup;
    const bool follows_own = full != nullptr && full->source == setup.source;
    Block* const block = claim.bytes == block_bytes
                             ? acquire_block(*setup.source, follows_own ? full->bytes : 0)
                             : oversize_block(words_for(claim.bytes - sizeof(Block)));
    if (block != nullptr && setup.make_side_store != nullptr) {
        try {
            block->side_store = setup.make_side_store();
        } catch (const std::bad_alloc&) {
            release_block(block);
            return nullptr;
        }
    }
    return block;
}

constexpr std::size_t small_block_bytes = std::size_t{16} * 1024;

/// A thread keeps its block while it is idle. So that idle threads cannot use up a tight limit, a
/// newcomer starts small once the others may hold half of it.
std::size_t block_size_for(const Session& session, const Cursor& cursor) noexcept {
    const std::size_t limit = session.setup.memory_limit;
    const bool is_crowded =
        !cursor.has_refilled && (session.writer_count - 1) * block_bytes >= limit / 2;
    const std::size_t staying =
        session.bytes - (session.setup.keeps_newest ? session.sealed.bytes() : 0);
    return is_crowded || staying + block_bytes > limit ? small_block_bytes : block_bytes;
}

std::optional<Claim> claim_room(Cursor& cursor, std::size_t words) noexcept {
    const std::lock_guard lock{session_mutex};
    Session* const session = session_of(cursor);
    const std::size_t needed = sizeof(Block) + words * sizeof(Word);
    if (session == nullptr || needed > session->setup.memory_limit) {
        return std::nullopt;
    }
    const Setup& setup = session->setup;
    if (setup.keeps_newest && session->bytes + std::max(needed, block_bytes) > setup.memory_limit) {
        hand_in(*session, cursor, nullptr);  // It may be the only block that can go.
    }
    const std::size_t bytes = std::max(needed, block_size_for(*session, cursor));
    while (session->bytes + bytes > setup.memory_limit) {
        if (!setup.keeps_newest) {
            cursor.channel->full.store(bytes == small_block_bytes, std::memory_order_relaxed);
            return std::nullopt;
        }
        if (session->sealed.size() == 0 && bytes == small_block_bytes) {
            break;  // Other threads hold it all, and a flight recorder must not stop.
        }
        if (!discard_oldest_block(*session)) {
            return std::nullopt;
        }
    }
    session->bytes += bytes;
    return Claim{setup, bytes};
}

/// Needs the session lock, or it could undo a stop's shutting of the hot path.
void open_hot_path(Cursor& cursor, const Session& session) noexcept {
    if (session.setup.clock_is_inline) {
        const std::uintptr_t end =
            reinterpret_cast<std::uintptr_t>(cursor.block) + cursor.ready_bytes;
        cursor.limit.store(end - reserved_words * sizeof(Word), std::memory_order_relaxed);
    }
}

/// How much of a block that the cursor is about to take is made ready for an event of `words`.
std::size_t first_step(const Cursor& cursor, Block& block, std::size_t words) noexcept {
    if (!block.source->is_touched_by_steps()) {
        return block.bytes;
    }
    // The header has touched one page. A thread starts with that alone, as it may need no more.
    const std::size_t needed = sizeof(Block) + words * sizeof(Word);
    return !cursor.has_refilled && needed <= page_bytes ? page_bytes
                                                        : touch_steps(block, page_bytes, needed);
}

/// Returns false if the rest of the block is too small, or the recording has stopped.
bool take_step(Cursor& cursor, std::size_t words, Ticks began_ns) noexcept {
    const std::size_t needed =
        cursor.ready_bytes + words * sizeof(Word) - room(cursor) * sizeof(Word);
    if (needed > cursor.block->bytes) {
        return false;
    }
    if (cursor.observer != nullptr) {
        cursor.observer->refill_begins();
    }
    cursor.ready_bytes =
        touch_steps(*cursor.block, cursor.ready_bytes, std::max(needed, cursor.ready_bytes));
    bool is_running = false;
    if (const std::lock_guard lock{session_mutex}; Session* const session = session_of(cursor)) {
        session->refill_ns += read_posix_clock(CLOCK_MONOTONIC) - began_ns;
        open_hot_path(cursor, *session);
        is_running = true;
    }
    if (cursor.observer != nullptr) {
        cursor.observer->refill_ends(0);
    }
    return is_running;
}

/// Settles the claim with the block that was obtained, if any. Returns the block that is left over.
Block* switch_to(Cursor& cursor, Block* fresh, std::size_t ready_bytes, std::size_t claimed,
                 Ticks began_ns) noexcept {
    const std::lock_guard lock{session_mutex};
    Session* const session = session_of(cursor);
    if (session == nullptr) {
        return fresh;
    }
    session->bytes -= claimed;
    if (fresh == nullptr) {
        return nullptr;
    }
    session->bytes += fresh->bytes;
    Block* spare = nullptr;
    if (cursor.block != nullptr && fresh->source == cursor.block->source &&
        fresh->source->replaces_full_block()) {
        spare = move_into(cursor, fresh);
        session->bytes -= spare->bytes;
    } else {
        // A thread's first block comes before any of its ranges, so none of them pays for it.
        session->refill_ns +=
            cursor.has_refilled ? read_posix_clock(CLOCK_MONOTONIC) - began_ns : 0;
        hand_in(*session, cursor, fresh);
    }
    cursor.has_refilled = true;
    cursor.ready_bytes = ready_bytes;
    open_hot_path(cursor, *session);
    return spare;
}

}  // namespace

void leave_for_good(Cursor& cursor) noexcept {
    close_forwarded(cursor);
    // From here on every event is dropped, so the size below stays right.
    cursor.limit.store(0, std::memory_order_relaxed);
    cursor.skipped_depth = std::numeric_limits<std::uint32_t>::max() / 2;
    Block* spare = cursor.block == nullptr
                       ? nullptr
                       : snug_block(static_cast<std::size_t>(
                             cursor.next.load(std::memory_order_relaxed) - cursor.block->begin()));
    {
        const std::lock_guard lock{session_mutex};
        if (Session* const session = session_of(cursor)) {
            session->remove(cursor);
            if (spare != nullptr) {
                session->bytes -= cursor.block->bytes - spare->bytes;
                cursor.channel->full.store(false, std::memory_order_relaxed);
                spare = move_into(cursor, spare);
            }
            if (cursor.block != nullptr) {
                cursor.block->is_last = true;
            }
            hand_in(*session, cursor, nullptr);
        }
        cursor.epoch = off;
    }
    release_block(spare);
    release_block(install(cursor, nullptr));
}

bool join_session(Channel& channel, Cursor& cursor, Epoch epoch, Kind kind) noexcept {
    close_forwarded(cursor);
    const bool may_join = !thread_has_exited && watch_thread_exit(channel, cursor);
    const std::lock_guard lock{session_mutex};
    if (channel.epoch.load(std::memory_order_relaxed) != epoch || cursor.epoch == epoch) {
        return cursor.epoch == epoch;
    }
    // No session lists this cursor now, so no stopper can be looking at it.
    Session& session = *channel.session;
    if (!may_join) {
        session.losses.count(kind);
        return false;
    }
    release_block(install(cursor, nullptr));
    cursor.epoch = epoch;
    cursor.read_clock = session.setup.clock.now;
    cursor.observer = session.setup.observer;
    cursor.forwarder = session.setup.forwarder;
    cursor.has_back_end = cursor.forwarder != nullptr || session.setup.device_timer != nullptr;
    cursor.last = session.start.ticks;
    cursor.dropped_ranges.store(0, std::memory_order_relaxed);
    cursor.dropped_marks.store(0, std::memory_order_relaxed);
    cursor.dropped_inputs.store(0, std::memory_order_relaxed);
    cursor.skipped_depth = 0;
    cursor.lost_ends = 0;
    cursor.starved = false;
    cursor.has_refilled = false;
    session.add(cursor);
    return true;
}

bool refill(Cursor& cursor, std::size_t words) noexcept {
    cursor.limit.store(0, std::memory_order_relaxed);
    words += reserved_words;
    const bool is_full = cursor.channel->full.load(std::memory_order_relaxed);
    const bool has_steps_left = cursor.block != nullptr && cursor.ready_bytes < cursor.block->bytes;
    if (words > words_for(max_name_bytes) + 2 * reserved_words || (is_full && !has_steps_left)) {
        return false;
    }
    const Ticks began_ns = read_posix_clock(CLOCK_MONOTONIC);
    if (has_steps_left && take_step(cursor, words, began_ns)) {
        return true;
    }
    const std::optional<Claim> claim = claim_room(cursor, words);
    if (!claim) {
        return false;
    }
    RefillObserver* const observer = claim->setup.observer;
    if (observer != nullptr) {
        observer->refill_begins();
    }
    // Outside the lock: a slow allocation must not hold up other threads, or the stop.
    Block* const fresh = obtain_block(*claim, cursor.block);
    const std::size_t bytes = fresh != nullptr ? fresh->bytes : 0;
    const std::size_t ready = fresh != nullptr ? first_step(cursor, *fresh, words) : 0;
    Block* const spare = switch_to(cursor, fresh, ready, claim->bytes, began_ns);
    const bool installed = fresh != nullptr && spare != fresh;
    release_block(spare);
    if (observer != nullptr) {
        observer->refill_ends(bytes);
    }
    return installed;
}

}  // namespace tare::detail
