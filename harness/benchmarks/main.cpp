#include "harness/benchmarks/suite.hpp"

int main(int argc, char** argv) {
    using namespace tare::harness;
    // The clock tables come last, and so stay on the screen: the filter "clock" also selects the
    // ladder's clock_gettime.
    return run_suite(argc, argv, [](const std::vector<Scenario>& scenarios) {
        return std::vector{ladder_family(scenarios),
                           schema_family(scenarios),
                           selfcheck_family(scenarios),
                           correction_family(),
                           export_family(),
                           growth_family(),
                           linkage_family(scenarios),
                           threads_family(scenarios),
                           tracer_family(scenarios),
                           kernels_family(scenarios),
                           cuda_family(),
                           nvtx_family(scenarios),
                           shapes_family(scenarios),
                           names_family(scenarios),
                           alloc_family(scenarios),
                           clock_family(scenarios)};
    });
}
