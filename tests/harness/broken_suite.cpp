// A benchmark program with one row that works, one whose profiler records nothing, and one that is
// told of a cost that it does not have.

#include "harness/baselines/no_profiler.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "harness/runner/suite.hpp"

int main(int argc, char** argv) {
    using namespace tare::harness;
    return run_suite(argc, argv, [](const std::vector<Scenario>& scenarios) {
        Family family = profiler_family("test", scenarios_named(scenarios, "empty"));
        family.variants.back() = {"deaf",
                                  [] { return shipped_subject<tare::scenarios::NoProbe<>>(); }};
        family.variants.push_back(family.variants.front());
        family.variants.back().name = "misled";
        family.variants.back().add_counters = [](Counters& counters) {
            counters["known_ns"] = 1e9;
        };
        return std::vector{family};
    });
}
