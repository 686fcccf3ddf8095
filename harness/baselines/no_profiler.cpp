#include "harness/baselines/no_profiler.hpp"

#include <utility>

#include "scenarios/probes.hpp"

namespace tare::harness {

Family profiler_family(std::string name, std::vector<Scenario> scenarios) {
    return {std::move(name),
            std::move(scenarios),
            {plain_variant(baseline_variant, &scenarios::iterate<scenarios::NoProbe<0>>),
             plain_variant(control_variant, &scenarios::iterate<scenarios::NoProbe<1>>)}};
}

}  // namespace tare::harness
