#include <pthread.h>

#include <algorithm>

#include <tare/detail/shipped.hpp>
#include <tare/recording.hpp>
#include <tare/strategies/alloc/pooled.hpp>
#include <tare/strategies/clock/clock_gettime.hpp>
#include <tare/strategies/clock/tsc_fenced.hpp>

#include "profiler/record/name_table.hpp"
#include "profiler/record/session.hpp"

namespace tare {
namespace detail {

constinit Channel shipped_channel;
[[gnu::tls_model("initial-exec")]] constinit thread_local Cursor shipped_cursor;

namespace {

/// A fork must not catch another thread with a lock held: in the child, no one would let it go.
void lock_all() noexcept {
    name_table_mutex.lock();
    session_mutex.lock();
    immortal<PooledAlloc>().mutex().lock();
}

void unlock_all() noexcept {
    immortal<PooledAlloc>().mutex().unlock();
    session_mutex.unlock();
    name_table_mutex.unlock();
}

[[gnu::constructor]] void prepare_for_forks() noexcept {
    pthread_atfork(lock_all, unlock_all, [] {
        empty_session(shipped_channel, shipped_cursor);
        unlock_all();
    });
}

}  // namespace

Setup shipped_setup(const Options& options, std::string_view tsc_problem) {
    Setup setup = setup_for<Shipped>(immortal<PooledAlloc>());
    if (options.clock == Clock::monotonic || !tsc_problem.empty()) {
        setup.clock = clock_info<ClockGettimeClock>();
        setup.clock_fallback = options.clock == Clock::monotonic ? "" : tsc_problem;
    } else if (options.clock == Clock::tsc_fenced) {
        setup.clock = clock_info<TscFencedClock>();
    }
    setup.clock_is_inline = setup.clock.name == Shipped::Clock::name;
    setup.memory_limit = std::clamp(options.memory_limit.value_or(default_memory_limit),
                                    block_bytes, no_memory_limit);
    setup.keeps_newest = options.when_full == WhenFull::keep_newest;
    return setup;
}

void drain_shipped_pool() noexcept { immortal<PooledAlloc>().drain(); }

}  // namespace detail

void set_thread_name(std::string_view name) noexcept {
    detail::name_this_thread(name);
    const std::lock_guard lock{detail::session_mutex};
    if (detail::Block* const block = detail::shipped_cursor.block) {
        block->thread = detail::this_thread_identity();
    }
}

}  // namespace tare
