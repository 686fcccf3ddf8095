#include <tare/strategies/clock/chrono.hpp>
#include <tare/strategies/clock/clock_gettime.hpp>
#include <tare/strategies/clock/syscall.hpp>

#include "harness/baselines/pytorch_2018.hpp"
#include "harness/benchmarks/families.hpp"
#include "harness/measure/flight_subject.hpp"
#include "harness/measure/sampling_subject.hpp"

namespace tare::harness {
namespace {

template <class Clock, class Event, bool touches_pages>
Variant step(const char* name) {
    return {name,
            [] { return std::make_unique<pytorch_2018::Profiler<Clock, Event, touches_pages>>(); }};
}

/// Reads the default clock at both ends of a range, and keeps nothing: the least that a range with
/// that clock can cost.
struct OrderedReadsProbe : scenarios::WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
        __asm__ volatile("" : : "r"(detail::TscFencedClock::now()));
        body();
        __asm__ volatile("" : : "r"(detail::TscFencedClock::now()));
    }
};

}  // namespace

/// The steps of PyTorch's pull request 11773, each on top of the last, and then tare.
Family ladder_family(const std::vector<Scenario>& scenarios) {
    using detail::ClockGettimeClock;
    using pytorch_2018::BorrowingEvent;
    using pytorch_2018::OwningEvent;
    using scenarios::PushPopProbe;
    Family family = profiler_family("ladder", scenarios);
    family.variants.insert(
        family.variants.end(),
        {step<detail::ChronoClock, OwningEvent, false>("original"),
         step<ClockGettimeClock, OwningEvent, false>("clock_gettime"),
         step<ClockGettimeClock, OwningEvent, true>("touch_pages"),
         step<ClockGettimeClock, BorrowingEvent, true>("const_char"),
         step<detail::SyscallClock, OwningEvent, false>("original_syscall"),
         // The steps above always grow into fresh pages, so this is their like for like.
         {"tare_fresh", fresh_subject},
         {"tare", [] { return shipped_subject<PushPopProbe>(); }},
         {"tare_without_usage",
          [] { return shipped_subject<PushPopProbe>({.thread_usage = false}); }},
         {"tare_unordered", [] { return shipped_subject<PushPopProbe>({.clock = Clock::tsc}); },
          detail::tsc_unavailable()},
         {"tare_flight_recorder",
          [] { return std::make_unique<FullFlightRecorder>(std::size_t{2} << 20); }},
         {"tare_chained", [] { return shipped_subject<scenarios::ChainProbe>(); }},
         plain_variant("tare_off", &scenarios::iterate<PushPopProbe>),
         {"tare_sampling", [] { return std::make_unique<SamplingSubject>(); }},
         plain_variant("two_ordered_reads", &scenarios::iterate<OrderedReadsProbe>)});
    return family;
}

}  // namespace tare::harness
