#include "harness/benchmarks/families.hpp"
#include "harness/runner/suite.hpp"
#include "profiler/control/whole_run.hpp"

const bool tare::detail::ignores_tare_trace = true;

int main(int argc, char** argv) {
    using namespace tare::harness;
    return run_suite(argc, argv, [](const std::vector<Scenario>& scenarios) {
#ifdef TARE_ONLY_FAMILY
        return std::vector{TARE_ONLY_FAMILY(scenarios)};
#else
        std::vector<Family> families;
        for (const auto make : {ladder_family, schema_family, selfcheck_family, correction_family, accuracy_family, export_family, growth_family, linkage_family, threads_family, tracer_family, kernels_family, cuda_family, nvtx_family, shapes_family, events_family, names_family, alloc_family, clock_family}) {
            families.push_back(make(scenarios));
        }
        return families;
#endif
    });
}
