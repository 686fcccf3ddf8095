// bench_torchscript: each strategy as the profiler of TorchScript's interpreter, beside our
// scenarios.

#include <ATen/record_function.h>
#include <torch/csrc/autograd/profiler_kineto.h>

#include <optional>

#include <tare/torch.hpp>

#include "harness/measure/heap.hpp"
#include "harness/measure/machine.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "harness/peers/torchscript_models.hpp"
#include "harness/runner/suite.hpp"
#include "profiler/control/whole_run.hpp"
#include "profiler/torch/operator_names.hpp"
#include "strategy_list.hpp"

const bool tare::detail::ignores_tare_trace = true;

namespace tare::harness {
namespace {

using detail::Shipped;

void run_script(Workload& workload, std::size_t iterations) {
    for (; iterations > 0; --iterations) {
        workload.own_iteration();
    }
}

template <int copy>
struct NoRecorder {
    static void push(const detail::Label& name) noexcept {
        __asm__ volatile("" : : "i"(copy), "r"(&name));
    }
    static void pop() noexcept {}
};

/// Runs one of our scenarios with `Probe`, or a script with an observer that calls `Recorder`. The
/// baseline has that observer too, so a row shows its strategy's cost and not PyTorch's.
template <class Recorder, class Probe = scenarios::RecorderProbe<Recorder>>
void run_either(Workload& workload, std::size_t iterations) {
    if (!workload.own_iteration) {
        scenarios::iterate<Probe>(workload, iterations);
        return;
    }
    const at::CallbackHandle observer = at::addThreadLocalCallback(at::RecordFunctionCallback{
        [](const at::RecordFunction& call) -> std::unique_ptr<at::ObserverContext> {
            Recorder::push(detail::immortal<detail::OperatorNames>().plain(call.name()));
            return nullptr;
        },
        [](const at::RecordFunction& /*call*/, at::ObserverContext* /*context*/) {
            Recorder::pop();
        }});
    run_script(workload, iterations);
    at::removeCallback(observer);
}

const std::vector<Scenario> scripts{{"real_deep_wide", make_torchscript_deep_wide},
                                    {"real_lstm", make_torchscript_lstm}};

Family strategy_family(const char* name, const std::vector<Scenario>& ours) {
    const auto named = [&](std::string_view wanted) {
        return *std::ranges::find(ours, wanted, &Scenario::name);
    };
    return {name,
            {named("deep_wide"), scripts[0], named("lstm"), scripts[1]},
            {plain_variant(baseline_variant, &run_either<NoRecorder<0>, scenarios::NoProbe<0>>),
             plain_variant(control_variant, &run_either<NoRecorder<1>, scenarios::NoProbe<1>>)}};
}

template <class Strategy, class Recorder, class Source = detail::PooledAlloc>
Variant strategy_variant(RecorderSubject::Hooks hooks = {}) {
    return {std::string{Strategy::name},
            [hooks] {
                return std::make_unique<RecorderSubject>(
                    &run_either<Recorder>, Recorder::State::channel(),
                    detail::setup_for<Recorder>(detail::immortal<Source>()), hooks);
            },
            detail::why_unavailable<Strategy>()};
}

class EmptyObserver final : public Subject {
public:
    EmptyObserver() : Subject{&run_script} {}

    void start(RefillObserver* /*observer*/) override {
        callback_ = at::addGlobalCallback(at::RecordFunctionCallback{
            [](const at::RecordFunction& /*call*/) -> std::unique_ptr<at::ObserverContext> {
                return nullptr;
            }}.needsInputs(true));
    }
    void stop() override { at::removeCallback(callback_); }

private:
    at::CallbackHandle callback_ = 0;
};

class TareObserver final : public RecorderSubject {
public:
    explicit TareObserver(const Options& options)
        : RecorderSubject{&run_script, detail::shipped_channel,
                          detail::shipped_setup(options, detail::tsc_unavailable())} {}

    void start(RefillObserver* observer) override {
        start_threads(false, [&] { RecorderSubject::start(observer); });
        observer_.emplace();
    }
    void stop() override {
        observer_.reset();
        RecorderSubject::stop();
    }

private:
    std::optional<TorchObserver> observer_;
};

/// PyTorch's own profiler on the CPU, driven as torch.profiler drives it.
class Kineto final : public Subject {
public:
    explicit Kineto(bool with_shapes)
        : Subject{&run_script},
          settings_{torch::profiler::impl::ProfilerState::KINETO, with_shapes} {}

    [[nodiscard]] bool records() const override { return true; }
    void start(RefillObserver* /*observer*/) override {
        const std::set activities{torch::profiler::impl::ActivityType::CPU};
        torch::autograd::profiler::prepareProfiler(settings_, activities);
        torch::autograd::profiler::enableProfiler(settings_, activities);
    }
    void stop() override { result_ = torch::autograd::profiler::disableProfiler(); }
    [[nodiscard]] Recorded inspect() const override { return {.ranges = result_->events().size()}; }
    void release() override { result_.reset(); }

private:
    torch::profiler::impl::ProfilerConfig settings_;
    std::unique_ptr<torch::autograd::profiler::ProfilerResult> result_;
};

/// A profiler that is only registered already slows a script, so its baseline runs before it
/// starts.
Variant observer_variant(const char* name, auto make) {
    const auto pass = [make](const Scenario& scenario, const Timed& timed) {
        Workload workload = scenario.make();
        const auto iterations = static_cast<std::size_t>(50'000 / workload.own_ranges);
        const auto iteration_ns = [&] {
            run_script(workload, iterations);  // What came before may have left the caches cold.
            return timed([&] { run_script(workload, iterations); }) /
                   static_cast<double>(iterations);
        };
        const double baseline_ns = iteration_ns();
        auto subject = make();
        subject.start(nullptr);
        const double time_ns = iteration_ns();
        subject.stop();
        subject.inspect().require(
            subject.records() ? 2 * iterations * static_cast<std::size_t>(workload.own_ranges) : 0);
        subject.release();
        return Sample{
            time_ns, {{counter::ranges, workload.own_ranges}, {counter::baseline_ns, baseline_ns}}};
    };
    return {.name = name, .pass = pass, .least_passes = 15};
}

Family observer_family() {
    return {.name = "observers",
            .scenarios = scripts,
            .variants = {observer_variant(control_variant, [] { return Subject{&run_script}; }),
                         observer_variant("empty_observer", [] { return EmptyObserver{}; }),
                         observer_variant("tare", [] { return TareObserver{Options{}}; }),
                         observer_variant("tare_sampling",
                                          [] { return TareObserver{{.mode = sampling_mode()}}; }),
                         observer_variant("pytorch", [] { return Kineto{true}; }),
                         observer_variant("pytorch_no_shapes", [] { return Kineto{false}; })},
            .unit = units::observed_range,
            .baseline = baseline_variant};
}

std::vector<Family> make_families(const std::vector<Scenario>& ours) {
    Family clocks = strategy_family("jit_clock", ours);
    detail::ClockStrategies::for_each([&]<class Clock>() {
        clocks.variants.push_back(
            strategy_variant<Clock, detail::Recorder<Clock, Shipped::Names>>());
    });
    Family sources = strategy_family("jit_alloc", ours);
    detail::AllocStrategies::for_each([&]<class Source>() {
        sources.variants.push_back(
            strategy_variant<Source, Shipped, Source>({forget_heap_pages, nullptr}));
    });
    Family names = strategy_family("jit_names", ours);
    detail::NamesStrategies::for_each([&]<class Names>() {
        names.variants.push_back(
            strategy_variant<Names, detail::Recorder<Shipped::Clock, Names>>());
    });
    return {clocks, sources, names, observer_family()};
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    return tare::harness::run_suite(argc, argv, tare::harness::make_families);
}
