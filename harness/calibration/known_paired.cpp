// A program like bench_profiler, whose variants run the baseline's own code a known share more
// often.

#include "harness/baselines/no_profiler.hpp"
#include "harness/runner/suite.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

template <std::size_t percent>
void with_extra(Workload& workload, std::size_t iterations) {
    static std::size_t hundredths = 0;
    hundredths = hundredths % 100 + iterations * percent;
    scenarios::iterate<scenarios::NoProbe<0>>(workload, iterations + hundredths / 100);
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    using namespace tare::harness;
    return run_suite(argc, argv, [](const std::vector<Scenario>& scenarios) {
        Family family = profiler_family("known", scenarios_named(scenarios, "deep_wide"));
        family.variants.push_back(plain_variant("plus_0", with_extra<0>));
        family.variants.push_back(plain_variant("plus_1", with_extra<1>));
        return std::vector{family};
    });
}
