#include "harness/baselines/no_profiler.hpp"

#include <utility>

#include "harness/runner/scenario_lists.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {

Family profiler_family(std::string name, std::vector<Scenario> scenarios) {
    return {
        .name = std::move(name),
        .scenarios = std::move(scenarios),
        .variants = {plain_variant(baseline_variant, &scenarios::iterate<scenarios::NoProbe<0>>),
                     plain_variant(control_variant, &scenarios::iterate<scenarios::NoProbe<1>>)},
        .sustained_scenario = usual_sustained_scenario};
}

}  // namespace tare::harness
