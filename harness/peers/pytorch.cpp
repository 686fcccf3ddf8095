// PyTorch's Kineto profiler on the CPU, driven as torch.profiler drives it.

#include <ATen/ops/ones.h>
#include <ATen/record_function.h>
#include <torch/csrc/autograd/profiler_kineto.h>

#include <algorithm>

#include "harness/peers/job.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

namespace kineto = torch::autograd::profiler;
namespace impl = torch::profiler::impl;

/// Made once, so that no row pays for boxing them.
std::vector<c10::IValue> inputs;

std::unique_ptr<kineto::ProfilerResult> result;

struct Pytorch {
    using OffProbe = ProfilerProbe<Pytorch>;
    using ShapesProbe = OffProbe;

    template <class Body>
    [[gnu::always_inline]] static void range(const Name& label, Body body) {
        RECORD_FUNCTION(label.text(),
                        c10::ArrayRef<const c10::IValue>(inputs.data(), inputs.size()));
        body();
    }

    static void start() {
        const impl::ProfilerConfig config{impl::ProfilerState::KINETO, is_pass("shapes")};
        kineto::prepareProfiler(config, {impl::ActivityType::CPU});
        kineto::enableProfiler(config, {impl::ActivityType::CPU});
    }
    static void stop() { result = kineto::disableProfiler(); }
    static void stop_and_save(const char* path) {
        stop();
        result->save(path);
    }
    /// In the pass with shapes, a range counts only if it has them.
    static std::ptrdiff_t recorded() {
        const bool needs_shapes = is_pass("shapes");
        return std::ranges::count_if(result->events(), [&](const kineto::KinetoEvent& event) {
            return !needs_shapes || event.shapes().size() == inputs.size();
        });
    }
    /// No range of the workload that is scored has children.
    static double self_ns(const char* wanted) {
        double total_ns = 0;
        for (const kineto::KinetoEvent& event : result->events()) {
            total_ns += event.name() == wanted ? static_cast<double>(event.durationNs()) : 0;
        }
        return total_ns;
    }
};

}  // namespace
}  // namespace tare::harness

// NOLINTNEXTLINE(bugprone-exception-escape): the process of a job fails by it.
int main() {
    using namespace tare::harness;
    inputs = {at::ones({8, 50}), at::ones({1, 50})};
    return run_job<Pytorch>();
}
