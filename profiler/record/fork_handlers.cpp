#include "profiler/record/fork_handlers.hpp"

#include <pthread.h>

#include <array>
#include <cstring>

#include <tare/detail/shipped.hpp>
#include <tare/strategies/alloc/pooled.hpp>

#include "profiler/base/wipe_in_children.hpp"
#include "profiler/record/name_table.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

struct ForkedChannel {
    Channel* channel = nullptr;
    Cursor& (*own_cursor)() noexcept = nullptr;
    std::array<std::byte, sizeof(Channel)> before_fork{};
};

/// The program's, and the NVTX collector's. Guarded by the session lock.
constinit std::array<ForkedChannel, 2> forked_channels{
    {{&shipped_channel, &Shipped::State::cursor}}};

void for_each_forked_channel(auto action) noexcept {
    // NOLINTNEXTLINE(misc-const-correctness): one of the actions changes it.
    for (ForkedChannel& forked : forked_channels) {
        if (forked.channel != nullptr) {
            action(forked);
        }
    }
}

/// A fork must not catch another thread with a lock held: in the child, no one would let it go.
/// The host's own fork handlers may run while these are held. Their ranges are dropped if they need
/// a lock.
void lock_all() noexcept {
    name_table_mutex.lock();
    session_mutex.lock();
    immortal<PooledAlloc>().mutex().lock();
    for_each_forked_channel([](ForkedChannel& forked) {
        std::memcpy(forked.before_fork.data(), forked.channel, sizeof(Channel));
        if (Cursor& own = forked.own_cursor();
            own.writer != nullptr && writer_of(own).file != nullptr) {
            own.limit.store_relaxed(0);
        }
    });
}

void unlock_all() noexcept {
    immortal<PooledAlloc>().mutex().unlock();
    session_mutex.unlock();
    name_table_mutex.unlock();
}

void go_on_in_child() noexcept {
    for_each_forked_channel([](const ForkedChannel& forked) {
        std::memcpy(static_cast<void*>(forked.channel), forked.before_fork.data(), sizeof(Channel));
        empty_session(*forked.channel, forked.own_cursor());
    });
    forget_name_mirrors();
    unlock_all();
}

/// Before a stream adds fork handlers of its own, which in a child need the locks to be free.
[[gnu::constructor(101)]] void prepare_for_forks() noexcept {
    pthread_atfork(lock_all, unlock_all, go_on_in_child);
}

}  // namespace

bool separate_from_children(Channel& channel, Cursor& (*own_cursor)() noexcept) noexcept {
    const std::lock_guard lock{session_mutex};
    forked_channels[&channel == &shipped_channel ? 0 : 1] = {&channel, own_cursor};
    // tare's threads take both locks, and a child of clone() would wait for them for ever.
    return wipe_in_children(channel) && wipe_in_children(session_mutex) &&
           wipe_in_children(name_table_mutex);
}

}  // namespace tare::detail
