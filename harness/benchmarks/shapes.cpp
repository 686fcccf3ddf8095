#include "harness/benchmarks/families.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "strategy_list.hpp"

namespace tare::harness {

Family shapes_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("shapes", scenarios);
    family.variants.push_back({"off", [] { return shipped_subject<scenarios::PushPopProbe>(); }});
    detail::ShapesStrategies::for_each([&]<class Strategy>() {
        const auto make = [] {
            return std::make_unique<RecorderSubject>(
                &scenarios::iterate<scenarios::InputsProbe<Strategy>>, detail::shipped_channel,
                detail::with_shapes<Strategy>(default_setup()));
        };
        family.variants.push_back(
            {std::string{Strategy::name}, make, detail::why_unavailable<Strategy>()});
    });
    return family;
}

}  // namespace tare::harness
