#include <memory>
#include <new>
#include <vector>

#include "profiler/record/session.hpp"
#include "profiler/record/writer.hpp"
#include "profiler/tracer/net_tracer_state.hpp"

namespace tare {
namespace detail {
namespace {

/// A thread's cursor in each channel that it has written to, by the channel's number.
using Cursors = std::vector<std::unique_ptr<Cursor>>;

constinit thread_local Cursors* own_cursors = nullptr;
constinit thread_local bool has_exited = false;

struct CursorOwner {
    Cursors cursors;

    ~CursorOwner() {
        net_thread = {};
        own_cursors = nullptr;
        has_exited = true;
        for (const std::unique_ptr<Cursor>& cursor : cursors) {
            if (cursor != nullptr) {
                leave_for_good(*cursor);
            }
        }
    }
};

/// Counts the event as dropped, and returns null, if the thread can have no cursor.
[[gnu::noinline, gnu::cold]] Cursor* add_cursor(const NetChannel& net) noexcept {
    try {
        if (!has_exited) {
            static thread_local CursorOwner owner;
            own_cursors = &owner.cursors;
            owner.cursors.resize(std::max(owner.cursors.size(), net.number() + 1));
            Cursor* const cursor = (owner.cursors[net.number()] = std::make_unique<Cursor>()).get();
            cursor->channel = &net.channel();
            return cursor;
        }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is counted below.
    }
    if (const std::lock_guard lock{session_mutex}; net.channel().session != nullptr) {
        net.channel().session->losses.count(Kind::begin);
    }
    return nullptr;
}

Cursor* cursor_in(const NetChannel& net) noexcept {
    Cursor* const known = own_cursors != nullptr && net.number() < own_cursors->size()
                              ? (*own_cursors)[net.number()].get()
                              : nullptr;
    return known != nullptr ? known : add_cursor(net);
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local NetThread net_thread;

}  // namespace detail

using detail::NetRecorder;

detail::Cursor* NetEventGuard::switch_to(const NetTracer& tracer) noexcept {
    return detail::net_thread.writing = detail::cursor_in(tracer.state_->net());
}

void NetEventGuard::end_slowly() noexcept {
    if (detail::has_exited) {
        return;
    }
    detail::net_thread.writing = cursor_;
    if (is_cancelled_ && began_ == NetRecorder::live()) {
        NetRecorder::emit<detail::Kind::note, detail::NotePayload>(began_, {});
    }
    NetRecorder::pop_in(began_);
}

}  // namespace tare
