#include "profiler/record/session.hpp"

#include <unistd.h>

#include <stdexcept>
#include <utility>

#include <tare/detail/posix_clock.hpp>

#include "profiler/record/rank.hpp"

namespace tare::detail {

constinit std::mutex session_mutex;

namespace {

void add_losses(Losses& losses, const Cursor& cursor) noexcept {
    losses.ranges += cursor.dropped_ranges.load(std::memory_order_relaxed);
    losses.marks += cursor.dropped_marks.load(std::memory_order_relaxed);
    losses.inputs += cursor.dropped_inputs.load(std::memory_order_relaxed);
}

bool is_running(const Channel& channel, Epoch epoch) noexcept {
    return epoch != off && channel.epoch.load(std::memory_order_relaxed) == epoch;
}

void collect(const Session& session, TraceData& trace) {
    trace.pieces.reserve(session.prologues.size() + session.sealed.size() + session.writer_count);
    for (const BlockList* list : {&session.prologues, &session.sealed}) {
        for (Block* block = list->first(); block != nullptr; block = block->next) {
            trace.hold(block, block->begin() + block->used_words);
        }
    }
    trace.losses = session.losses;
    for (const Cursor* cursor = session.writers; cursor != nullptr;
         cursor = cursor->next_in_session) {
        add_losses(trace.losses, *cursor);
        if (cursor->block != nullptr) {
            trace.hold(cursor->block, cursor->next.load(std::memory_order_acquire));
        }
    }
    trace.setup = session.setup;
    trace.process = static_cast<std::uint32_t>(getpid());
    trace.start_unix_ns = session.start_unix_ns;
    trace.rank = known_rank();
    trace.stray_ends = session.stray_ends;
    trace.refill_ns = session.refill_ns;
    trace.timeline = {session.start, take_anchor(session.setup.clock)};
}

/// Outside the lock, as it may wait. The trace does not keep the timer, nor so its events.
void take_device_times(TraceData& trace, bool wait) {
    if (const auto timer = std::exchange(trace.setup.device_timer, nullptr)) {
        trace.devices = timer->intervals(wait);
    }
}

/// The caller destroys the session once it has let go of the lock.
std::unique_ptr<Session> end_session(Channel& channel) noexcept {
    channel.epoch.store(off, std::memory_order_release);
    std::unique_ptr<Session> session{std::exchange(channel.session, nullptr)};
    while (Cursor* const cursor = session->writers) {
        session->remove(*cursor);
        // Any other thread may be half-way through an event, and so keeps its block for now.
        if (cursor->block != nullptr && cursor->block->thread.number == this_thread_number()) {
            release_block(std::exchange(cursor->block, nullptr));
        }
    }
    return session;
}

}  // namespace

void Session::add(Cursor& cursor) noexcept {
    ++writer_count;
    cursor.previous_in_session = nullptr;
    cursor.next_in_session = std::exchange(writers, &cursor);
    if (cursor.next_in_session != nullptr) {
        cursor.next_in_session->previous_in_session = &cursor;
    }
}

void Session::remove(Cursor& cursor) noexcept {
    --writer_count;
    Cursor* const previous = cursor.previous_in_session;
    (previous != nullptr ? previous->next_in_session : writers) = cursor.next_in_session;
    if (cursor.next_in_session != nullptr) {
        cursor.next_in_session->previous_in_session = previous;
    }
    cursor.limit.store(0, std::memory_order_relaxed);
    add_losses(losses, cursor);
}

Epoch start_session(Channel& channel, const Setup& setup) {
    auto session = std::make_unique<Session>();
    session->setup = setup;
    if (const std::lock_guard lock{session_mutex}; channel.session == nullptr) {
        session->start = take_anchor(setup.clock);
        session->start_unix_ns = read_posix_clock(CLOCK_REALTIME);
        static constinit Epoch latest = off;
        latest = latest + 1 != off ? latest + 1 : off + 1;
        channel.session = session.release();
        channel.full.store(false, std::memory_order_relaxed);
        channel.epoch.store(latest, std::memory_order_release);
        return latest;
    }
    throw std::logic_error{
        "tare: a recording is already running. Stop it before starting another."};
}

std::shared_ptr<const TraceData> snapshot_session(Channel& channel, Epoch epoch,
                                                  bool wait_for_devices) {
    auto trace = std::make_shared<TraceData>();
    if (const std::lock_guard lock{session_mutex}; is_running(channel, epoch)) {
        collect(*channel.session, *trace);
    } else {
        return nullptr;
    }
    take_device_times(*trace, wait_for_devices);
    return trace;
}

std::shared_ptr<const TraceData> stop_session(Channel& channel, Epoch epoch) {
    auto trace = std::make_shared<TraceData>();
    std::unique_ptr<Session> ended;
    if (const std::lock_guard lock{session_mutex}; is_running(channel, epoch)) {
        collect(*channel.session, *trace);
        ended = end_session(channel);
    } else {
        return nullptr;
    }
    take_device_times(*trace, true);
    return trace;
}

void discard_session(Channel& channel, Epoch epoch) noexcept {
    std::unique_ptr<Session> ended;
    if (const std::lock_guard lock{session_mutex}; is_running(channel, epoch)) {
        ended = end_session(channel);
    }
}

void count_stray_end(Channel& channel, Epoch epoch) noexcept {
    if (const std::lock_guard lock{session_mutex}; is_running(channel, epoch)) {
        ++channel.session->stray_ends;
    }
}

void empty_session(Channel& channel, Cursor& own) noexcept {
    own.limit.store(0, std::memory_order_relaxed);
    own.epoch = off;
    if (Session* const session = channel.session) {
        // The parent's blocks are left as they are: to release them would copy their pages.
        session->writers = nullptr;
        session->writer_count = 0;
        session->sealed.forget();
        session->prologues.forget();
        session->bytes = 0;
        session->losses = {};
        session->refill_ns = 0;
        session->stray_ends = 0;
        // A child cannot use its parent's CUDA context, even to free what is in it.
        new (&session->setup.device_timer) std::shared_ptr<DeviceTimer>;
        channel.full.store(false, std::memory_order_relaxed);
    }
}

}  // namespace tare::detail
