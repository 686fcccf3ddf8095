#include "harness/benchmarks/families.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {

/// What checking a call's arguments costs, with no profiler involved.
Family schema_family(const std::vector<Scenario>& scenarios) {
    using scenarios::iterate;
    using scenarios::NoProbe;
    return {.name = "schema",
            .scenarios = scenarios_named(scenarios, "deep_wide"),
            .variants =
                {plain_variant("full_subtyping", &iterate<NoProbe<0>, jit::fits_by_full_subtyping>),
                 plain_variant(control_variant, &iterate<NoProbe<1>, jit::fits_by_full_subtyping>),
                 plain_variant("fast_path", &iterate<NoProbe<0>, jit::fits_with_fast_path>),
                 plain_variant("by_reference", &iterate<NoProbe<0>, jit::fits_by_reference>)},
            .unit = units::call};
}

}  // namespace tare::harness
