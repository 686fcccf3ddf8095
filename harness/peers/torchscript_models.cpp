#include "harness/peers/torchscript_models.hpp"

#include <ATen/Parallel.h>
#include <ATen/record_function.h>
#include <torch/csrc/jit/api/compilation_unit.h>
#include <torch/csrc/jit/frontend/resolver.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>

#include "harness/peers/libtorch_tensors.hpp"
#include "scenarios/models/models.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

using scenarios::Workload;

constexpr const char* deep_wide_script = R"(
def model(ad_emb_packed, user_emb, wide, mu, sigma, fc_w, fc_b):
    scaled = torch.clamp((wide + mu) * sigma, 0.0, 10.0)
    deep = torch.flatten(torch.bmm(ad_emb_packed, torch.transpose(user_emb, 1, 2)), 1)
    return torch.sigmoid(torch.mm(torch.cat([deep, scaled], 1), fc_w.t()) + fc_b)
)";

constexpr const char* lstm_script = R"(
def model(x, h, c, w_ih, w_hh, b_ih, b_hh):
    from_input, from_hidden = w_ih.t(), w_hh.t()
    for step in x.split(h.size(0)):
        gates = torch.mm(step, from_input) + torch.mm(h, from_hidden) + b_ih + b_hh
        admit, forget, cell, out = gates.chunk(4, 1)
        c = torch.sigmoid(forget) * c + torch.sigmoid(admit) * torch.tanh(cell)
        h = torch.sigmoid(out) * torch.tanh(c)
    return h.sum()
)";

/// How many ranges PyTorch reports to an observer.
double count_operators(const std::function<void()>& iteration) {
    static double operators = 0;
    operators = 0;
    const at::CallbackHandle counter = at::addThreadLocalCallback(at::RecordFunctionCallback{
        [](const at::RecordFunction& /*call*/) -> std::unique_ptr<at::ObserverContext> {
            ++operators;
            return nullptr;
        }});
    iteration();
    at::removeCallback(counter);
    return operators;
}

Workload scripted(const char* script, Workload ours) {
    // Fusion would take operators out of the interpreter, and our scenarios have none.
    torch::jit::setGraphExecutorOptimize(false);
    at::set_num_threads(1);
    const auto unit = std::make_shared<torch::jit::CompilationUnit>();
    torch::jit::Function* const model =
        unit->define({}, script, torch::jit::nativeResolver(), nullptr).at(0);
    const scenarios::Tensors arguments = libtorch_arguments(ours);
    const scenarios::Tensors weights = libtorch_weights(ours);
    torch::jit::Stack inputs{arguments.begin(), arguments.end()};
    inputs.insert(inputs.end(), weights.begin(), weights.end());
    const auto iteration = [unit, model, inputs, weights, runs_backward = ours.runs_backward] {
        at::Tensor output = (*model)(inputs).toTensor();
        if (runs_backward) {
            output.backward();
            for (const at::Tensor& weight : weights) {
                weight.mutable_grad().reset();
            }
        }
        return output;
    };
    scenarios::iterate<scenarios::NoProbe<>>(ours, 1);
    if (!at::allclose(iteration(), scenarios::libtorch_copy(ours.output(0)), 1e-4, 1e-6)) {
        throw std::runtime_error{"TorchScript's result differs from our scenario's"};
    }
    return {.own_iteration = iteration,
            .own_ranges = count_operators(iteration),
            .takes_observer = true};
}

}  // namespace

Workload make_torchscript_deep_wide() {
    return scripted(deep_wide_script, scenarios::make_deep_wide(1));
}

Workload make_torchscript_lstm() {
    return scripted(lstm_script, scenarios::make_lstm(scenarios::small_lstm));
}

}  // namespace tare::harness
