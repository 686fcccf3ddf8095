#include "harness/benchmarks/families.hpp"
#include "harness/measure/heap.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "strategy_list.hpp"

namespace tare::harness {

Family alloc_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("alloc", scenarios);
    detail::AllocStrategies::for_each([&]<class Strategy>() {
        family.variants.push_back(
            {std::string{Strategy::name},
             [] { return source_subject<Strategy>({forget_heap_pages, nullptr}); },
             detail::why_unavailable<Strategy>()});
    });
    return family;
}

}  // namespace tare::harness
