#include "harness/benchmarks/families.hpp"

namespace tare::harness {
namespace {

constexpr std::string_view reason = "this was built without the CUDA Toolkit";

}  // namespace

Family cuda_family() {
    return {"cuda", {{"tiny_kernels"}}, {{.name = "pooled", .unavailable = reason}}};
}

Family nvtx_family(const std::vector<Scenario>& scenarios) {
    return {"nvtx", short_list(scenarios), {{.name = "tare", .unavailable = reason}}};
}

}  // namespace tare::harness
