// A benchmark program with one row that works and one whose profiler records nothing.

#include "harness/benchmarks/suite.hpp"
#include "harness/measure/recorder_subject.hpp"

int main(int argc, char** argv) {
    using namespace tare::harness;
    return run_suite(argc, argv, [](const std::vector<Scenario>& scenarios) {
        Family family = profiler_family("test", scenarios_named(scenarios, "empty"));
        family.variants.back() = {"deaf",
                                  [] { return shipped_subject<tare::scenarios::NoProbe<>>(); }};
        return std::vector{family};
    });
}
