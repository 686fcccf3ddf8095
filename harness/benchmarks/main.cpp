#include "harness/benchmarks/families.hpp"
#include "harness/runner/suite.hpp"
#include "profiler/control/whole_run.hpp"

const bool tare::detail::ignores_tare_trace = true;

int main(int argc, char** argv) {
    using namespace tare::harness;
    return run_suite(argc, argv, [](const std::vector<Scenario>& scenarios) {
        return std::vector{
            ladder_family(scenarios), schema_family(scenarios),  selfcheck_family(scenarios),
            correction_family(),      accuracy_family(),         export_family(),
            growth_family(),          linkage_family(scenarios), threads_family(scenarios),
            tracer_family(scenarios), kernels_family(scenarios), cuda_family(),
            nvtx_family(scenarios),   shapes_family(scenarios),  events_family(scenarios),
            names_family(scenarios),  alloc_family(scenarios),   clock_family(scenarios)};
    });
}
