#include "harness/benchmarks/families.hpp"

namespace tare::harness {

Family cuda_family(const std::vector<Scenario>& /*scenarios*/) {
    return {"cuda", {{"tiny_kernels"}}, {{.name = "pooled", .unavailable = without_toolkit}}};
}

}  // namespace tare::harness
