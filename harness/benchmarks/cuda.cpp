// Ways of timing kernels on the device. An iteration launches 100 and waits for them.

#include <memory>

#include <tare/cuda.hpp>

#include "harness/benchmarks/families.hpp"
#include "profiler/cuda/runtime.hpp"
#include "scenarios/gpu/spin.hpp"
#include "scenarios/models/models.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

using detail::check_cuda;

template <class Probe>
[[gnu::noinline]] void launch_kernels(Workload& workload, std::size_t iterations) {
    for (; iterations > 0; --iterations) {
        for (std::size_t left = Workload::bare_range_count; left > 0; --left) {
            Probe{}.range(workload.bare_name, [] {
                check_cuda(scenarios::launch_spin(nullptr, 0), "a launch failed");
            });
        }
        check_cuda(cudaStreamSynchronize(nullptr), "a kernel failed");
    }
}

cudaEvent_t fresh_event() {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreate(&event), "an event cannot be made");
    check_cuda(cudaEventRecord(event, nullptr), "an event cannot be recorded");
    return event;
}

/// As in 2018, events are made for each range and read at the stop. With `synchronises`, as in
/// InfiniTrain, the host waits before and after each kernel, and reads them at once.
template <bool synchronises>
class FreshEvents final : public Subject {
public:
    FreshEvents() : Subject{&launch_kernels<Probe>} {}

    [[nodiscard]] bool records() const override { return true; }
    [[nodiscard]] bool grows_by_blocks() const override { return false; }
    void stop() override { resolve(); }
    [[nodiscard]] Recorded inspect() const override { return {.ranges = timed}; }
    void release() override { timed = 0; }

private:
    struct Probe {
        template <class Body>
        void range(const Name& /*name*/, Body body) {
            if constexpr (synchronises) {
                cudaStreamSynchronize(nullptr);
            }
            cudaEvent_t start = fresh_event();
            body();
            pending.emplace_back(start, fresh_event());
            if constexpr (synchronises) {
                cudaEventSynchronize(pending.back().second);
                resolve();
            }
        }
    };

    static void resolve() {
        for (const auto& [start, end] : pending) {
            float milliseconds = 0;
            timed += cudaEventElapsedTime(&milliseconds, start, end) == cudaSuccess ? 1U : 0U;
            cudaEventDestroy(start);
            cudaEventDestroy(end);
        }
        pending.clear();
    }

    static inline std::vector<std::pair<cudaEvent_t, cudaEvent_t>> pending;
    static inline std::uint64_t timed = 0;
};

class PooledEvents final : public Subject {
public:
    PooledEvents() : Subject{&launch_kernels<scenarios::PushPopProbe>} {}

    [[nodiscard]] bool records() const override { return true; }
    [[nodiscard]] bool grows_by_blocks() const override { return false; }
    void start(RefillObserver* /*observer*/) override {
        recording_ = std::make_unique<Recording>(Options{.mode = cuda_mode()});
    }
    void stop() override { trace_ = std::make_unique<Trace>(recording_->stop()); }
    [[nodiscard]] Recorded inspect() const override {
        const Summary summary = summarize(*trace_);
        return {summary.total.device.calls, summary.dropped_ranges};
    }
    void release() override {
        trace_.reset();
        recording_.reset();
    }

private:
    std::unique_ptr<Recording> recording_;
    std::unique_ptr<Trace> trace_;
};

}  // namespace

Family cuda_family(const std::vector<Scenario>& /*scenarios*/) {
    return {.name = "cuda",
            .scenarios = {{"tiny_kernels", scenarios::make_empty}},
            .variants = {plain_variant(baseline_variant, &launch_kernels<scenarios::NoProbe<0>>),
                         plain_variant(control_variant, &launch_kernels<scenarios::NoProbe<1>>),
                         {"fresh_events", [] { return std::make_unique<FreshEvents<false>>(); }},
                         {"synchronised", [] { return std::make_unique<FreshEvents<true>>(); }},
                         {"pooled", [] { return std::make_unique<PooledEvents>(); }}},
            .unavailable = []() -> std::string_view {
                static const std::string why = detail::cuda_unavailable();
                return why;
            }};
}

}  // namespace tare::harness
