#include "profiler/record/session.hpp"

#include <unistd.h>

#include <stdexcept>
#include <utility>

#include <tare/detail/posix_clock.hpp>

namespace tare::detail {

constinit std::mutex session_mutex;

void Session::add(Cursor& cursor) noexcept {
    cursor.previous_in_session = nullptr;
    cursor.next_in_session = std::exchange(writers, &cursor);
    if (cursor.next_in_session != nullptr) {
        cursor.next_in_session->previous_in_session = &cursor;
    }
}

void Session::remove(Cursor& cursor) noexcept {
    Cursor* const previous = cursor.previous_in_session;
    (previous != nullptr ? previous->next_in_session : writers) = cursor.next_in_session;
    if (cursor.next_in_session != nullptr) {
        cursor.next_in_session->previous_in_session = previous;
    }
    cursor.limit.store(0, std::memory_order_relaxed);
    trace->dropped_ranges += cursor.dropped_ranges.load(std::memory_order_relaxed);
    trace->dropped_marks += cursor.dropped_marks.load(std::memory_order_relaxed);
}

Epoch start_session(Channel& channel, const Setup& setup) {
    auto session = std::make_unique<Session>();
    session->setup = setup;
    session->trace = std::make_shared<TraceData>();
    TraceData& trace = *session->trace;
    trace.decode_name = setup.decode_name;
    trace.clock = setup.clock.name;
    trace.clock_fallback = setup.clock_fallback;
    trace.process = static_cast<std::uint32_t>(getpid());

    const std::lock_guard lock{session_mutex};
    if (channel.session != nullptr) {
        throw std::logic_error{
            "tare: a recording is already running. Stop it before starting another."};
    }
    session->start = take_anchor(setup.clock);
    trace.start_unix_ns = read_posix_clock(CLOCK_REALTIME);
    static constinit Epoch latest = off;
    latest = latest + 1 != off ? latest + 1 : off + 1;
    channel.session = session.release();
    channel.epoch.store(latest, std::memory_order_release);
    return latest;
}

std::shared_ptr<const TraceData> stop_session(Channel& channel, Epoch epoch) noexcept {
    const std::lock_guard lock{session_mutex};
    if (epoch == off || channel.epoch.load(std::memory_order_relaxed) != epoch) {
        return nullptr;
    }
    channel.epoch.store(off, std::memory_order_release);
    const std::unique_ptr<Session> session{std::exchange(channel.session, nullptr)};
    while (Cursor* const cursor = session->writers) {
        session->remove(*cursor);
        if (Block* const block = cursor->block) {
            session->trace->blocks.seal(block, cursor->next.load(std::memory_order_acquire));
            if (block->thread.number == this_thread_number()) {
                cursor->block = nullptr;
            } else {
                ++block->holders;  // That thread may be half-way through an event.
            }
        }
    }
    session->trace->timeline = {session->start, take_anchor(session->setup.clock)};
    return std::move(session->trace);
}

}  // namespace tare::detail
