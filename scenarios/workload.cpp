#include "scenarios/workload.hpp"

#include "scenarios/probes.hpp"

namespace tare::scenarios {

const jit::Tensor& Workload::output(std::size_t index) const {
    return std::get<jit::Tensor>(std::get<jit::TuplePtr>(result)->elements.at(index));
}

void Workload::keep(jit::Value&& latest) {
    result = std::move(latest);
    if (runs_backward) {
        for (const jit::Tensor& weight : weights) {
            weight.node()->gradient = {};
        }
    }
}

std::vector<float> Workload::computed() const {
    std::vector<float> numbers;
    const auto append = [&](const jit::Tensor& tensor) {
        const jit::Tensor ordered = tensor.contiguous();
        numbers.insert(numbers.end(), ordered.values().begin(), ordered.values().end());
    };
    if (const auto* outputs = std::get_if<jit::TuplePtr>(&result)) {
        for (const jit::Value& value : (*outputs)->elements) {
            append(std::get<jit::Tensor>(value));
        }
    }
    for (const jit::Tensor& weight : weights) {
        if (weight.node() != nullptr && weight.node()->gradient.defined()) {
            append(weight.node()->gradient);
        }
    }
    return numbers;
}

std::size_t count_ranges(Workload& workload) {
    if (workload.net) {
        return workload.net->size();
    }
    CountingProbe::ranges = 0;
    iterate<CountingProbe>(workload, 1);
    return CountingProbe::ranges;
}

}  // namespace tare::scenarios
