#include "profiler/record/back_end.hpp"

#include "profiler/record/keep_errno.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

void forward(Cursor& cursor, Kind kind, const Told& told) noexcept {
    if (ends_range(kind) && cursor.forwarded > 0) {
        --cursor.forwarded;
        cursor.forwarder->pop();
    }
    if (begins_range(kind)) {
        ++cursor.forwarded;
        cursor.forwarder->push(told);
    } else if (kind == Kind::mark) {
        cursor.forwarder->mark(told.name);
    }
}

std::shared_ptr<DeviceTimer> timer_of(const Cursor& cursor) noexcept {
    const std::lock_guard lock{session_mutex};
    const Session* const session = session_of(cursor);
    return session != nullptr ? session->setup.device_timer : nullptr;
}

void time_on_device(Cursor& cursor, Kind kind, bool recorded) noexcept {
    const KeepErrno keep_errno;
    const std::shared_ptr<DeviceTimer> timer = timer_of(cursor);
    if (timer == nullptr) {
        return;
    }
    if (kind == Kind::note) {
        timer->note_kernel();
    }
    if (ends_range(kind)) {
        timer->end();
    }
    const auto slot = begins_range(kind) ? timer->begin(recorded) : std::nullopt;
    if (!slot) {
        return;
    }
    constexpr std::size_t words = NotePayload::words({});
    if (Word* const at = reserve(*cursor.channel, cursor, cursor.epoch, Kind::device, words)) {
        NotePayload::encode(at, slot->note());
        cursor.next.store(at + words, std::memory_order_release);
    }
}

}  // namespace

void tell_back_end(Cursor& cursor, Epoch epoch, Kind kind, const Told& told,
                   bool recorded) noexcept {
    if (cursor.epoch != epoch) {
        return;
    }
    if (cursor.forwarder != nullptr) {
        forward(cursor, kind, told);
    } else if (begins_range(kind) || ends_range(kind) || kind == Kind::note) {
        time_on_device(cursor, kind, recorded);
    }
}

void close_forwarded(Cursor& cursor) noexcept {
    while (cursor.forwarded > 0) {
        forward(cursor, Kind::end, {});
    }
}

}  // namespace tare::detail
