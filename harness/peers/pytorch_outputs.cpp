// Checks the scenarios' outputs and gradients against libtorch's.

#include <ATen/ATen.h>

#include <cstdlib>

#include <fmt/format.h>

#include "harness/peers/libtorch_tensors.hpp"
#include "scenarios/models/models.hpp"
#include "scenarios/probes.hpp"

namespace tare::scenarios {
namespace {

/// `model` gives what Workload::computed() does.
bool agrees(const std::string& name, Workload workload,
            Tensors (*model)(const Tensors& x, const Tensors& w)) {
    Tensors results = model(libtorch_arguments(workload), libtorch_weights(workload));
    std::ranges::transform(results, results.begin(),
                           [](const at::Tensor& result) { return result.detach().reshape(-1); });
    iterate<NoProbe<>>(workload, 1);
    const at::Tensor ours = at::tensor(workload.computed());
    const at::Tensor expected = at::cat(results);
    const bool is_close = at::allclose(ours, expected, 1e-4, 1e-6);
    fmt::print("{}: {} numbers {} libtorch's, by at most {:.1e}\n", name, expected.numel(),
               is_close ? "match" : "DIFFER from", (ours - expected).abs().max().item<double>());
    return is_close;
}

Tensors deep_wide(const Tensors& x, const Tensors& w) {
    const at::Tensor wide = ((x[2] + w[0]) * w[1]).clamp(0, 10);
    const at::Tensor deep = at::bmm(x[0], x[1].transpose(1, 2)).flatten(1);
    return {at::sigmoid(at::linear(at::cat({deep, wide}, 1), w[2], w[3]))};
}

/// By PyTorch's own LSTM operator.
Tensors lstm(const Tensors& x, const Tensors& w) {
    const auto [all, h, c] =
        at::lstm(x[0].view({-1, x[1].size(0), x[0].size(1)}),
                 {x[1].unsqueeze(0), x[2].unsqueeze(0)}, w, true, 1, 0, true, false, false);
    const at::Tensor loss = h.sum();
    loss.backward();
    return {loss, h, c, w[0].grad(), w[1].grad(), w[2].grad(), w[3].grad()};
}

}  // namespace
}  // namespace tare::scenarios

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the check, as it should.
int main() {
    using namespace tare::scenarios;
    bool all_agree = agrees("lstm", make_lstm(small_lstm), lstm);
    for (const std::size_t batch : {1U, 8U, 20U}) {
        all_agree =
            agrees(fmt::format("deep_wide at batch {}", batch), make_deep_wide(batch), deep_wide) &&
            all_agree;
    }
    return all_agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
