// One long recording: into fresh memory all the way, into a full flight recorder, to a file in each
// of its modes, or in sampling mode.

#include "harness/measure/growth.hpp"

#include "harness/benchmarks/families.hpp"
#include "harness/measure/flight_subject.hpp"
#include "harness/measure/heap.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "harness/measure/sampling_subject.hpp"
#include "harness/measure/stream_subject.hpp"
#include "profiler/analysis/perf/perf_recording.hpp"
#include "scenarios/models/models.hpp"
#include "strategy_list.hpp"

namespace tare::harness {
namespace {

void forget_pages() noexcept {
    detail::drain_shipped_pool();
    forget_heap_pages();
}

Sample grow(Subject& subject, std::size_t ranges, const Timed& timed) {
    Workload empty = scenarios::make_empty();
    Sample sample = time_growth(subject, empty, ranges, timed);
    end_growth(subject, ranges);
    sample.counters.merge(
        time_each_range(subject, &single_ranges<scenarios::PushPopProbe>, empty, ranges));
    end_growth(subject, ranges);
    return sample;
}

Sample stream(StreamSubject& subject, const Scenario& scenario, const Timed& timed) {
    Sample sample = grow(subject, scenario.size, timed);
    sample.counters[counter::bytes_per_range] =
        static_cast<double>(subject.inspect().bytes) / static_cast<double>(scenario.size);
    return sample;
}

Sample stream_paused(const Scenario& scenario, const Timed& timed) {
    StreamSubject subject{false};
    subject.starts_paused = true;
    return stream(subject, scenario, timed);
}

/// Every range is a call of the name, and none is slow enough to keep.
Sample stream_slow_calls(const Scenario& scenario, const Timed& timed) {
    StreamSubject subject{false};
    subject.keep_slow = {std::string{scenarios::make_empty().bare_name.text()}, 1'000'000'000};
    return stream(subject, scenario, timed);
}

/// perf samples the thread, as under `tare record --functions`.
Sample stream_under_perf(const Scenario& scenario, const Timed& timed) {
    const ScratchFolder folder;
    std::optional<detail::PerfRecording> perf;
    start_programs([&] { perf.emplace(folder / "", detail::PerfOptions{}); });
    StreamSubject subject{false};
    return stream(subject, scenario, timed);
}

}  // namespace

Family growth_family(const std::vector<Scenario>& /*scenarios*/) {
    Family family{.name = "growth",
                  .scenarios = {{.name = "10m", .size = 10'000'000}},
                  .variants = {},
                  .unit = units::fresh_range,
                  .baseline = baseline_variant};
    detail::AllocStrategies::for_each([&]<class Strategy>() {
        family.variants.push_back({.name = std::string{Strategy::name},
                                   .unavailable = detail::why_unavailable<Strategy>(),
                                   .pass = [](const Scenario& scenario, const Timed& timed) {
                                       return grow(
                                           *source_subject<Strategy>({forget_pages, forget_pages}),
                                           scenario.size, timed);
                                   }});
    });
    family.variants.push_back(
        {.name = "flight_recorder", .pass = [](const Scenario& scenario, const Timed& timed) {
             FullFlightRecorder subject{detail::default_memory_limit};
             return grow(subject, scenario.size, timed);
         }});
    for (const bool shares_the_core : {false, true}) {
        family.variants.push_back({.name = shares_the_core ? "streaming_one_core" : "streaming",
                                   .pass = [=](const Scenario& scenario, const Timed& timed) {
                                       StreamSubject subject{shares_the_core};
                                       return stream(subject, scenario, timed);
                                   }});
    }
    family.variants.insert(family.variants.end(), {{.name = "paused", .pass = stream_paused},
                                                   {.name = "keep_slow", .pass = stream_slow_calls},
                                                   {.name = "functions",
                                                    .unavailable = detail::perf_unavailable(),
                                                    .pass = stream_under_perf}});
    using Sampler = SamplingSubject::Sampler;
    for (const auto& [name, sampler] : {std::pair{"sampling", Sampler::on_another_core},
                                        {"sampling_one_core", Sampler::on_this_core},
                                        {"sampling_no_sampler", Sampler::absent}}) {
        family.variants.push_back(
            {.name = name, .pass = [where = sampler](const Scenario& scenario, const Timed& timed) {
                 SamplingSubject subject{where};
                 return grow(subject, scenario.size, timed);
             }});
    }
    return family;
}

}  // namespace tare::harness
