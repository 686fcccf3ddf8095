#include "profiler/record/session.hpp"
#include "profiler/record/thread_state.hpp"
#include "profiler/tracer/net_tracer_state.hpp"

namespace tare {

using detail::NetRecorder;

constinit thread_local detail::NetThread detail::net_thread TARE_DETAIL_INITIAL_EXEC;

detail::ChannelCursor* NetEventGuard::switch_to(const NetTracer& tracer) noexcept {
    detail::Channel& channel = tracer.state_->net().channel();
    detail::ChannelCursor* const cursor = detail::cursor_in(channel, detail::net_thread.writing);
    if (cursor == nullptr) {
        detail::count_lost_event(channel, tracer.traced(), detail::Kind::begin);
    }
    return cursor;
}

void NetEventGuard::end_slowly() noexcept {
    if (detail::thread_state_address == detail::has_exited) {
        return;
    }
    detail::net_thread.writing = cursor_;
    if (is_cancelled_ && began_ == NetRecorder::live()) {
        NetRecorder::emit<detail::Kind::attachment, detail::CancelledPayload>(began_, true);
    }
    NetRecorder::pop_in(began_);
}

}  // namespace tare
