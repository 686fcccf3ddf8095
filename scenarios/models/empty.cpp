#include "scenarios/models/models.hpp"

namespace tare::scenarios {

Workload make_empty() {
    return {.bare_inputs = {jit::Tensor::full({8, 50}, 1), jit::Tensor::full({1, 50}, 1)}};
}

}  // namespace tare::scenarios
