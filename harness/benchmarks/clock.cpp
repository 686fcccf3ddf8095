#include "harness/benchmarks/families.hpp"
#include "harness/measure/clock_profile.hpp"
#include "strategy_list.hpp"

namespace tare::harness {
namespace {

template <class Clock, class Recorder, class Make>
Variant clock_variant(std::string_view name, Make make) {
    return {std::string{name}, make, detail::why_unavailable<Clock>(),
            clock_counters(make, clock_loops<Clock, Recorder>)};
}

/// A clock as users get it through tare::Options. `monotonic` comes by way of the cold path.
template <class Strategy>
Variant option_variant(std::string_view name, Clock clock) {
    return clock_variant<Strategy, detail::Shipped>(
        name, [clock] { return shipped_subject<scenarios::PushPopProbe>({.clock = clock}); });
}

}  // namespace

Family clock_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("clock", scenarios);
    // Its table is wanted within half a minute. The ladder runs the same recorder sustained.
    family.sustained_scenario.clear();
    detail::ClockStrategies::for_each([&]<class Strategy>() {
        using Recorder = detail::Recorder<Strategy, detail::Shipped::Names>;
        family.variants.push_back(clock_variant<Strategy, Recorder>(
            Strategy::name, [] { return strategy_subject<Recorder, detail::PooledAlloc>(); }));
    });
    family.variants.push_back(
        option_variant<detail::TscFencedClock>("option_fenced", Clock::tsc_fenced));
    family.variants.push_back(
        option_variant<detail::ClockGettimeClock>("option_monotonic", Clock::monotonic));
    return family;
}

}  // namespace tare::harness
