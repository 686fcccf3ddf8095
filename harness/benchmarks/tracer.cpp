#include <optional>

#include "harness/baselines/caffe2_tracer.hpp"
#include "harness/benchmarks/families.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "profiler/tracer/net_tracer_state.hpp"
#include "scenarios/models/models.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

/// Absent if the net is not traced at all; 0 if it is, but no iteration of the sample.
using Period = std::optional<std::size_t>;

/// Each sample has a tracer of its own. Stopping includes making the dump's text, but no disk.
class TracerSubject : public Subject {
public:
    TracerSubject(Loop own_loop, Period period) : Subject{own_loop}, period_{period} {}

    [[nodiscard]] bool records() const override { return period_ > 0U; }
    [[nodiscard]] bool grows_by_blocks() const override { return false; }
    [[nodiscard]] std::size_t period() const override {
        return std::max<std::size_t>(1, period_.value_or(1));
    }

protected:
    [[nodiscard]] Period given_period() const { return period_; }

private:
    Period period_;
};

class OurTracer final : public TracerSubject {
public:
    explicit OurTracer(Period period) : TracerSubject{&scenarios::iterate<Probe>, period} {}

    void set_workload_factory(const std::function<Workload()>& make_workload) override {
        const Workload workload = make_workload();
        operators_ =
            workload.net ? workload.net->descriptions() : std::vector<NetOperator>{{"aten::empty"}};
    }

    void prepare() override {
        owned_ = std::make_unique<NetTracer>(
            "net", operators_,
            NetTracerOptions{.enabled = given_period().has_value(),
                             .names = "",
                             .trace_every_nth = given_period().value_or(0),
                             .dump_every_nth = 0,
                             .recording = {.memory_limit = detail::no_memory_limit}});
        tracer = owned_.get();
    }

    void stop() override {
        detail::NetTracerState* const state = detail::state_of(*owned_);
        events_ = state != nullptr ? state->take_events() : nullptr;
        if (events_ != nullptr) {
            write_net_dump(*events_, state->description(), [](std::string_view /*bytes*/) {});
        }
    }

    [[nodiscard]] Recorded inspect() const override {
        return events_ != nullptr ? recorded_by_all(*events_) : Recorded{};
    }

    void release() override { events_.reset(); }

private:
    struct Probe : scenarios::WithoutLinks {
        static void start_iteration() { tracer->start_iteration(); }
        template <class Body>
        [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
            TARE_NET_EVENT(*tracer, .op = 0, .task = 0, .stream = 0,
                           .iteration = tracer->iteration());
            body();
        }
        static void launch(nets::Launch& launch) {
            TARE_NET_EVENT(*tracer, .op = launch.index, .task = launch.task,
                           .stream = launch.stream, .iteration = tracer->iteration());
            launch();
        }
    };

    static inline NetTracer* tracer = nullptr;
    std::vector<NetOperator> operators_;
    std::unique_ptr<NetTracer> owned_;
    std::shared_ptr<const detail::RecordedBlocks> events_;
};

class OriginalTracer final : public TracerSubject {
public:
    explicit OriginalTracer(Period period) : TracerSubject{&scenarios::iterate<Probe>, period} {}

    void prepare() override {
        const Period period = given_period();
        tracer = period ? &owned_.emplace(*period) : nullptr;
    }
    void stop() override { text_ = caffe2::serialize(caffe2::Tracer::events); }
    [[nodiscard]] Recorded inspect() const override {
        return {.ranges = caffe2::Tracer::events.size() / 2,
                .bytes = std::span{caffe2::Tracer::events}.size_bytes()};
    }
    void release() override {
        caffe2::Tracer::events.clear();
        text_ = {};
    }

private:
    struct Probe : scenarios::WithoutLinks {
        static void start_iteration() {
            if (tracer != nullptr) {
                tracer->start_iteration();
            }
        }
        template <class Body>
        [[gnu::always_inline]] void range(const Name& name, Body body) {
            const caffe2::Guard guard{tracer, detail::label_of(name).data, 0, 0, 0};
            body();
        }
        static void launch(nets::Launch& launch) {
            const caffe2::Guard guard{tracer, detail::label_of(launch.name).data, launch.index,
                                      launch.task, launch.stream};
            launch();
        }
    };

    static inline caffe2::Tracer* tracer = nullptr;
    std::optional<caffe2::Tracer> owned_;
    std::string text_;
};

}  // namespace

Family tracer_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("tracer", short_list(scenarios));
    family.scenarios.push_back({"async_net", scenarios::make_async_net});
    for (const auto& [name, period] : {std::pair<std::string, Period>{"off", std::nullopt},
                                       {"unsampled", 0},
                                       {"every_100th", 100},
                                       {"every_iteration", 1}}) {
        family.variants.push_back(
            {"original_" + name, [nth = period] { return std::make_unique<OriginalTracer>(nth); }});
        family.variants.push_back(
            {name, [nth = period] { return std::make_unique<OurTracer>(nth); }});
    }
    return family;
}

}  // namespace tare::harness
