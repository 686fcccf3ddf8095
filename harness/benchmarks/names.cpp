#include "harness/benchmarks/families.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "strategy_list.hpp"

namespace tare::harness {

Family names_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("names", scenarios);
    detail::NamesStrategies::for_each([&]<class Strategy>() {
        using Recorder = detail::Recorder<detail::Shipped::Clock, Strategy>;
        const std::string_view problem = detail::why_unavailable<Strategy>();
        family.variants.push_back({std::string{Strategy::name},
                                   [] { return strategy_subject<Recorder, detail::PooledAlloc>(); },
                                   problem.empty() ? detail::tsc_unavailable() : problem});
    });
    // The two macros, as users write them.
    family.variants.push_back(
        {"literal", [] { return shipped_subject<scenarios::LiteralProbe>(); }});
    family.variants.push_back(
        {"dynamic", [] { return shipped_subject<scenarios::DynamicProbe>(); }});
    family.variants.push_back(
        {"dynamic_24", [] { return shipped_subject<scenarios::Dynamic24Probe>(); }});
    return family;
}

}  // namespace tare::harness
