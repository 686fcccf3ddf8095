// One long recording, which grows into fresh memory all the way.

#include "harness/measure/growth.hpp"

#include "harness/benchmarks/families.hpp"
#include "harness/measure/heap.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "scenarios/models/models.hpp"
#include "strategy_list.hpp"

namespace tare::harness {
namespace {

void forget_pages() noexcept {
    detail::drain_shipped_pool();
    forget_heap_pages();
}

Sample grow(Subject& subject, std::size_t ranges, const Timed& timed) {
    Workload empty = scenarios::make_empty();
    Sample sample = time_growth(subject, empty, ranges, timed);
    end_growth(subject, ranges);
    sample.counters.merge(
        time_each_range(subject, &single_ranges<scenarios::PushPopProbe>, empty, ranges));
    end_growth(subject, ranges);
    return sample;
}

}  // namespace

Family growth_family() {
    Family family{.name = "growth",
                  .scenarios = {{.name = "10m", .size = 10'000'000}},
                  .variants = {},
                  .unit = units::fresh_range,
                  .baseline = baseline_variant};
    detail::AllocStrategies::for_each([&]<class Strategy>() {
        family.variants.push_back({.name = std::string{Strategy::name},
                                   .unavailable = detail::why_unavailable<Strategy>(),
                                   .pass = [](const Scenario& scenario, const Timed& timed) {
                                       return grow(
                                           *source_subject<Strategy>({forget_pages, forget_pages}),
                                           scenario.size, timed);
                                   }});
    });
    return family;
}

}  // namespace tare::harness
