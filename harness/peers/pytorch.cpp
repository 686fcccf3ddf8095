// PyTorch's Kineto profiler on the CPU, driven as torch.profiler drives it.

#include <ATen/ops/ones.h>
#include <ATen/record_function.h>
#include <torch/csrc/autograd/profiler_kineto.h>

#include <algorithm>

#include "harness/peers/job.hpp"
#include "harness/peers/peer_suite.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

namespace kineto = torch::autograd::profiler;
namespace impl = torch::profiler::impl;

/// Made once, so that no row pays for boxing them.
std::vector<c10::IValue> inputs;

std::unique_ptr<kineto::ProfilerResult> result;

template <bool with_shapes>
struct Pytorch {
    using Off = Pytorch;
    using WithShapes = Pytorch<true>;
    static constexpr const char* name = "pytorch";
    static constexpr std::size_t most_range_bytes = 240;
    /// To stop after ten million ranges would take it about 15 GB.
    static constexpr bool counts_long_recordings = false;

    template <class Body>
    [[gnu::always_inline]] static void range(const Name& label, Body body) {
        RECORD_FUNCTION(label.text(),
                        c10::ArrayRef<const c10::IValue>(inputs.data(), inputs.size()));
        body();
    }

    static void start() {
        const impl::ProfilerConfig config{impl::ProfilerState::KINETO, with_shapes};
        kineto::prepareProfiler(config, {impl::ActivityType::CPU});
        kineto::enableProfiler(config, {impl::ActivityType::CPU});
    }
    static void stop() { result = kineto::disableProfiler(); }
    static std::ptrdiff_t recorded() {
        return std::ranges::count_if(result->events(), [](const kineto::KinetoEvent& event) {
            return event.name().starts_with("aten::") &&
                   (!with_shapes || event.shapes().size() == inputs.size());
        });
    }
    static void free_recording() { result.reset(); }
    static void save(const std::filesystem::path& path) { result->save(path); }
};

/// A job's recording holds nothing but its ranges, whatever their names.
struct PytorchJob : Pytorch<false> {
    static std::size_t recorded() { return result->events().size(); }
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
int main(int argc, char** argv) {
    using namespace tare::harness;
    inputs = {at::ones({8, 50}), at::ones({1, 50})};
    return is_job() ? run_job<PytorchJob>() : run_peer<Pytorch<false>>(argc, argv);
}
