#include "harness/baselines/infinitrain_profiler.hpp"
#include "harness/benchmarks/families.hpp"
#include "harness/measure/profiler_adapter.hpp"
#include "harness/measure/recorder_subject.hpp"

namespace tare::harness {
namespace {

struct KernelProbe : scenarios::WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        const KernelScope kernel{name};
        body();
    }
};

}  // namespace

Family kernels_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("kernels", short_list(scenarios));
    family.variants.insert(family.variants.end(),
                           {{"original", profiler_subject<infinitrain::Profiler>},
                            {"tare", [] { return shipped_subject<KernelProbe>(); }},
                            plain_variant("tare_off", &scenarios::iterate<KernelProbe>)});
    return family;
}

}  // namespace tare::harness
