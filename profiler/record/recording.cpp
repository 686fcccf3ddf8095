#include <stdexcept>

#include <tare/detail/shipped.hpp>
#include <tare/recording.hpp>
#include <tare/strategies/alloc/pooled.hpp>
#include <tare/strategies/clock/clock_gettime.hpp>
#include <tare/strategies/clock/tsc_fenced.hpp>

#include "profiler/record/session.hpp"

namespace tare {
namespace detail {

constinit Channel shipped_channel;
[[gnu::tls_model("initial-exec")]] constinit thread_local Cursor shipped_cursor;

Setup shipped_setup(const Options& options, std::string_view tsc_problem) {
    Setup setup = setup_for<Shipped>(immortal<PooledAlloc>());
    if (options.clock == Clock::monotonic || !tsc_problem.empty()) {
        setup.clock = clock_info<ClockGettimeClock>();
        setup.clock_fallback = options.clock == Clock::monotonic ? "" : tsc_problem;
    } else if (options.clock == Clock::tsc_fenced) {
        setup.clock = clock_info<TscFencedClock>();
    }
    setup.clock_is_inline = setup.clock.name == Shipped::Clock::name;
    return setup;
}

void drain_shipped_pool() noexcept { immortal<PooledAlloc>().drain(); }

}  // namespace detail

Recording::Recording(const Options& options)
    : epoch_{detail::start_session(detail::shipped_channel,
                                   detail::shipped_setup(options, detail::tsc_unavailable()))} {}

Recording::~Recording() { detail::stop_session(detail::shipped_channel, epoch_); }

Trace Recording::stop() {
    auto data = detail::stop_session(detail::shipped_channel, epoch_);
    if (data == nullptr) {
        throw std::logic_error{"tare: this recording has already been stopped."};
    }
    return Trace{std::move(data)};
}

}  // namespace tare
