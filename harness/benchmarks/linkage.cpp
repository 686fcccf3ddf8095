#include "harness/benchmarks/families.hpp"
#include "harness/benchmarks/linkage_library.hpp"
#include "harness/measure/recorder_subject.hpp"

namespace tare::harness {

Family linkage_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("linkage", scenarios_named(scenarios, "empty"));
    family.variants.push_back(
        {"executable", [] { return shipped_subject<scenarios::PushPopProbe>(); }});
    family.variants.push_back(
        {"shared_library", [] { return shipped_subject(&bare_ranges_in_library); }});
    return family;
}

}  // namespace tare::harness
