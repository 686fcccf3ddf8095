#include "profiler/record/back_end.hpp"

#include "profiler/base/fault_guard.hpp"
#include "profiler/base/keep_errno.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/own_time.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

void forward(Cursor& cursor, Kind kind, const BackEndEvent& event) noexcept {
    Writer& writer = writer_of(cursor);
    if (ends_range(kind) && writer.forwarded > 0) {
        --writer.forwarded;
        writer.forwarder->pop();
    }
    if (begins_range(kind)) {
        ++writer.forwarded;
        writer.forwarder->push(event);
    } else if (kind == Kind::mark) {
        writer.forwarder->mark(event.name);
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed.
    cursor.next.store_relaxed(reinterpret_cast<Word*>(writer.forwarded > 0 ? forwarding_tag : 0));
}

std::shared_ptr<DeviceTimer> timer_of(const Cursor& cursor) noexcept {
    const std::lock_guard lock{session_mutex};
    const Session* const session = session_of(writer_of(cursor));
    return session != nullptr ? session->setup.device_timer : nullptr;
}

void time_on_device(Cursor& cursor, Kind kind, bool recorded) noexcept {
    const KeepErrno keep_errno;
    const std::shared_ptr<DeviceTimer> timer =
        session_mutex.is_held_by_this_thread() ? nullptr : timer_of(cursor);
    if (timer == nullptr) {
        return;
    }
    if (kind == Kind::attachment) {
        timer->note_kernel();
    }
    if (ends_range(kind)) {
        timer->end();
    }
    const auto slot = begins_range(kind) ? timer->begin(recorded) : std::nullopt;
    if (!slot) {
        return;
    }
    constexpr std::size_t words = DeviceSlotPayload::words({});
    if (Word* const at =
            reserve(*writer_of(cursor).channel, cursor, cursor.epoch(), Kind::attachment, words)) {
        DeviceSlotPayload::encode(at, *slot);
        cursor.next.store_release(at + words);
    }
}

/// The hot path of a sampled thread is shut now and then, so that the thread comes here.
void reopen_counting(const Writer& writer) noexcept {
    const KeepErrno keep_errno;
    renew_fault_guard();
    change_if_running(*writer.channel, writer.epoch,
                      [&](const Session& /*session*/) { writer.open_counting(); });
}

}  // namespace

void tell_back_end(Cursor& cursor, Epoch epoch, Kind kind, const BackEndEvent& event,
                   bool recorded) noexcept {
    if (cursor.epoch() != epoch) {
        return;
    }
    if (const Writer& writer = writer_of(cursor); writer.tree != nullptr) {
        if (writer.file != nullptr && cursor.next.load_relaxed() == nullptr) {
            reopen_counting(writer);
        }
        if (ends_range(kind)) {
            writer.tree->end_range();
        }
        if (begins_range(kind)) {
            writer.tree->begin_range(writer, event);
        }
    } else if (writer.forwarder != nullptr) {
        forward(cursor, kind, event);
    } else if (begins_range(kind) || ends_range(kind) ||
               (kind == Kind::attachment && !event.is_range_id)) {
        const OwnTime own_time{cursor, epoch};
        time_on_device(cursor, kind, recorded);
    }
}

void close_forwarded(Cursor& cursor) noexcept {
    while (cursor.writer != nullptr && writer_of(cursor).forwarded > 0) {
        forward(cursor, Kind::end, {});
    }
}

}  // namespace tare::detail
