#include "harness/benchmarks/families.hpp"
#include "harness/measure/crowded_subject.hpp"
#include "harness/measure/machine.hpp"

namespace tare::harness {

Family threads_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("threads", short_list(scenarios));
    family.variants.push_back(
        {"one_thread", [] { return shipped_subject<scenarios::PushPopProbe>(); }});
    family.variants.push_back(
        {"all_cores", [] { return std::make_unique<CrowdedSubject>(); },
         usable_cpus().size() > 1 ? "" : "this process may use only one CPU"});
    return family;
}

}  // namespace tare::harness
