#include "harness/benchmarks/families.hpp"

namespace tare::harness {

Family nvtx_family(const std::vector<Scenario>& scenarios) {
    return {"nvtx", short_list(scenarios), {{.name = "tare", .unavailable = without_toolkit}}};
}

}  // namespace tare::harness
