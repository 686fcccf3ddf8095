#include <pthread.h>

#include <algorithm>

#include <tare/detail/shipped.hpp>
#include <tare/recording.hpp>
#include <tare/strategies/alloc/pooled.hpp>
#include <tare/strategies/clock/clock_gettime.hpp>

#include "profiler/record/back_end.hpp"
#include "profiler/record/name_table.hpp"
#include "profiler/record/own_time.hpp"
#include "profiler/record/session.hpp"

namespace tare {
namespace detail {

constinit Channel shipped_channel;
constinit thread_local Cursor shipped_cursor TARE_DETAIL_INITIAL_EXEC;

namespace {

/// A fork must not catch another thread with a lock held: in the child, no one would let it go.
/// The host's own fork handlers may run while these are held. Their ranges are dropped if they need
/// a lock.
void lock_all() noexcept {
    if (shipped_cursor.writer != nullptr && writer_of(shipped_cursor).is_in_file) {
        shipped_cursor.limit.store_relaxed(0);
    }
    name_table_mutex.lock();
    session_mutex.lock();
    immortal<PooledAlloc>().mutex().lock();
}

void unlock_all() noexcept {
    immortal<PooledAlloc>().mutex().unlock();
    session_mutex.unlock();
    name_table_mutex.unlock();
}

/// Before a stream adds fork handlers of its own, which in a child need the locks to be free.
[[gnu::constructor(101)]] void prepare_for_forks() noexcept {
    pthread_atfork(lock_all, unlock_all, [] {
        empty_session(shipped_channel, shipped_cursor);
        forget_name_mirrors();
        unlock_all();
    });
}

/// The kernel orders a read only against earlier work, so this holds later work back too.
struct MonotonicClock : ClockGettimeClock {
    static Ticks now() noexcept {
        const Ticks ticks = ClockGettimeClock::now();
        fence_instructions();
        return ticks;
    }
};

struct SamplingMode final : BackEnd {
    void prepare(Setup& setup) const override {
        setup.samples = true;
        setup.keeps_newest = false;
        setup.clock = clock_info<MonotonicClock>();
        setup.clock_fallback = "";
    }
};

}  // namespace

Setup shipped_setup(const Options& options, std::string_view tsc_problem) {
    Setup setup = setup_for<Shipped>(immortal<PooledAlloc>());
    if (options.clock == Clock::monotonic || !tsc_problem.empty()) {
        setup.clock = clock_info<MonotonicClock>();
        setup.clock_fallback = options.clock == Clock::monotonic ? "" : tsc_problem;
        setup.hot_path = HotPath::shut;
    } else if (options.clock == Clock::tsc) {
        setup.clock = clock_info<Shipped::Clock::Unordered>();
        setup.hot_path = HotPath::unordered_clock;
    }
    const std::size_t usual_limit =
        options.mode == sampling_mode() ? default_sampling_memory_limit : default_memory_limit;
    setup.memory_limit =
        std::clamp(options.memory_limit.value_or(usual_limit), block_bytes, no_memory_limit);
    setup.has_call_sites = true;
    setup.keeps_newest = options.when_full == WhenFull::keep_newest;
    if (options.mode != nullptr) {
        setup.hot_path = HotPath::shut;
        options.mode->prepare(setup);
    }
    return setup;
}

NameId intern_call_site(std::string_view text, const char* file, std::uint32_t line) noexcept {
    const OwnTime own_time{shipped_cursor, Shipped::live()};
    return intern_at(text, file, line).id;
}

void drain_shipped_pool() noexcept { immortal<PooledAlloc>().drain(); }

}  // namespace detail

Mode sampling_mode() { return {Mode{}, &detail::immortal<detail::SamplingMode>()}; }

void set_thread_name(std::string_view name) noexcept {
    detail::name_this_thread(name);
    if (detail::shipped_cursor.writer == nullptr) {
        return;
    }
    const std::lock_guard lock{detail::session_mutex};
    const detail::Writer& writer = detail::writer_of(detail::shipped_cursor);
    if (writer.block != nullptr) {
        writer.block->thread = detail::this_thread_identity();
    }
    // A tree that several threads have had keeps the name that says so.
    if (writer.tree != nullptr && writer.tree->thread.number == detail::this_thread_number()) {
        writer.tree->thread = detail::this_thread_identity();
    }
}

}  // namespace tare
