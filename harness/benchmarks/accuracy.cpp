// How far each clock and mode bends a profile, beside what it costs.

#include "harness/measure/accuracy.hpp"

#include "harness/benchmarks/families.hpp"
#include "harness/measure/sampling_subject.hpp"
#include "strategy_list.hpp"

namespace tare::harness {
namespace {

/// Wrong on purpose: it moves by one at each read, and so gives every range the same time. Where
/// the true shares are 10%, 30% and 60%, it must misattribute 26.7%.
struct WrongClock {
    static constexpr std::string_view name = wrong_variant;
    static constexpr bool counts_nanoseconds = true;

    static detail::Ticks now() noexcept {
        static constinit detail::Ticks reads = 0;
        return ++reads;
    }
};

}  // namespace

Family accuracy_family(const std::vector<Scenario>& /*scenarios*/) {
    Family family = family_for_accuracy();
    const auto add = [&](std::string_view name, MakeSubject make, std::string_view unavailable = {},
                         bool quick = false) {
        family.variants.push_back(accuracy_variant(std::string{name}, std::move(make),
                                                   &scenarios::iterate<scenarios::NoProbe<0>>,
                                                   unavailable, quick));
    };
    const auto add_clock = [&]<class Strategy>() {
        // A filter for the clock family catches some of these, and that family scores them too.
        constexpr bool quick = requires { requires Strategy::is_ordered; };
        add(Strategy::name,
            strategy_subject<detail::Recorder<Strategy, detail::Shipped::Names>,
                             detail::PooledAlloc>,
            detail::why_unavailable<Strategy>(), quick);
    };
    add("tare", [] { return shipped_subject<scenarios::PushPopProbe>(); });
    add(
        "tare_unordered",
        [] { return shipped_subject<scenarios::PushPopProbe>({.clock = Clock::tsc}); },
        detail::tsc_unavailable());
    detail::ClockStrategies::for_each(add_clock);
    add(
        "option_fenced",
        [] { return shipped_subject<scenarios::PushPopProbe>({.clock = Clock::tsc_fenced}); },
        detail::tsc_unavailable());
    add("option_monotonic",
        [] { return shipped_subject<scenarios::PushPopProbe>({.clock = Clock::monotonic}); });
    add("chained", [] { return shipped_subject<scenarios::ChainProbe>(); });
    add("sampling", [] { return std::make_unique<SamplingSubject>(); });
    add("sampling_one_core",
        [] { return std::make_unique<SamplingSubject>(SamplingSubject::Sampler::on_this_core); });
    add_clock.operator()<WrongClock>();
    return family;
}

}  // namespace tare::harness
