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

constinit OnOwnPages<Channel> shipped_channel_pages;
constinit thread_local Cursor shipped_cursor TARE_DETAIL_INITIAL_EXEC;

namespace {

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
    setup.has_given_memory_limit = options.memory_limit.has_value();
    setup.has_call_sites = true;
    setup.reads_usage = options.thread_usage.value_or(true);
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
    if (detail::session_of(writer) == nullptr) {
        return;
    }
    if (writer.block != nullptr) {
        writer.block->thread = detail::this_thread_identity();
        writer.block->publish_label();
    }
    // A tree that several threads have had keeps the name that says so.
    if (writer.tree != nullptr && writer.tree->thread.number == detail::this_thread_number()) {
        writer.tree->rename(detail::this_thread_identity());
    }
}

}  // namespace tare
