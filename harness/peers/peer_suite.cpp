#include "harness/peers/peer_suite.hpp"

#include <fstream>

#include "harness/benchmarks/suite.hpp"
#include "harness/measure/peak_memory.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "harness/measure/trial.hpp"
#include "harness/peers/fresh_process.hpp"
#include "harness/system/scratch_folder.hpp"
#include "scenarios/models/models.hpp"

namespace tare::harness {
namespace {

using scenarios::PushPopProbe;

constexpr std::size_t grown_ranges = 10'000'000;
constexpr std::size_t saved_ranges = 1'000'000;

double time_of(const std::function<void()>& work) {
    const double start = now_ns();
    work();
    return now_ns() - start;
}

Contender ours() {
    return {"tare",
            16,
            [] { return shipped_subject<PushPopProbe>(); },
            &scenarios::iterate<PushPopProbe>,
            &single_ranges<PushPopProbe>,
            [] { return shipped_subject<scenarios::InputsProbe<detail::FlatShapes>>(); },
            [](Subject& subject, const std::filesystem::path& path) {
                subject.stop();
                detail::make_trace(
                    {std::shared_ptr<void>{}, &dynamic_cast<RecorderSubject&>(subject).trace()})
                    .save(path);
            }};
}

Counters grow(const Contender& contender, bool times_each) {
    Workload empty = scenarios::make_empty();
    Subject& subject = *contender.make().release();  // Its process ends with it.
    subject.meet(scenarios::make_empty);
    back_free_memory(contender.most_range_bytes * grown_ranges);
    Counters counters = times_each ? time_each_range(subject, contender.single, empty, grown_ranges)
                                   : time_growth(subject, empty, grown_ranges, time_of);
    if (contender.counts_long_recordings) {
        end_growth(subject, grown_ranges);
    }
    return counters;
}

Counters save(const Contender& contender) {
    Workload empty = scenarios::make_empty();
    const std::unique_ptr<Subject> subject = contender.make();
    back_free_memory(contender.most_range_bytes * grown_ranges);
    subject->start(nullptr);
    subject->loop()(empty, saved_ranges / Workload::bare_range_count);
    const ScratchFolder folder;
    const PeakMemory peak;
    Counters counters{
        {"time_ns", time_of([&] { contender.stop_and_save(*subject, folder / "trace.json"); })},
        {"peak_bytes", peak.added_bytes()},
        {"ranges", saved_ranges}};
    Recorded in_file;
    std::ifstream file{folder / "trace.json"};
    for (std::string line; std::getline(file, line);) {
        in_file.ranges += line.find(empty.bare_name.text()) != std::string::npos ? 1U : 0U;
    }
    in_file.require(saved_ranges);
    return counters;
}

struct Passes {
    FreshProcess process;
    Family growth{.name = "growth",
                  .scenarios = {{.name = "10m"}},
                  .variants = {},
                  .unit = units::fresh_range,
                  .baseline = "no_profiler"};
    Family to_file{.name = "to_file",
                   .scenarios = {{.name = "1m"}},
                   .variants = {},
                   .unit = units::exported_range,
                   .baseline = "zero"};

    void add(const Contender& contender) {
        const auto mean =
            process.add(contender.name + " mean", [contender] { return grow(contender, false); });
        const auto tails =
            process.add(contender.name + " tails", [contender] { return grow(contender, true); });
        growth.variants.push_back({.name = contender.name,
                                   .pass =
                                       [=](const Scenario& /*scenario*/, const Timed& /*timed*/) {
                                           return growth_pass(mean(), tails(), grown_ranges);
                                       },
                                   .least_passes = 3});
        const auto saved =
            process.add(contender.name + " save", [contender] { return save(contender); });
        to_file.variants.push_back(
            {.name = contender.name,
             .unavailable =
                 contender.stop_and_save ? "" : "its package has no program that writes a trace",
             .pass =
                 [=](const Scenario& /*scenario*/, const Timed& /*timed*/) {
                     Counters counters = saved();
                     const double time_ns = counters.extract("time_ns").mapped();
                     return Pass{time_ns, counters};
                 },
             .least_passes = 3});
    }
};

}  // namespace

int run_peer(int argc, char** argv, const Contender& peer) {
    const std::array contenders{ours(), peer};
    Passes passes;
    for (const Contender& contender : contenders) {
        passes.add(contender);
    }
    passes.process.serve();
    return run_suite(argc, argv, [&](const std::vector<Scenario>& scenarios) {
        Family ranges = profiler_family("ranges", short_list(scenarios));
        Family shapes = profiler_family("two_shapes", scenarios_named(scenarios, "empty"));
        ranges.variants.push_back({"tare_fresh", fresh_subject<PushPopProbe>});
        for (const Contender& contender : contenders) {
            ranges.variants.push_back({contender.name, [make = contender.make] {
                                           back_free_memory(std::size_t{256} << 20);
                                           return make();
                                       }});
            ranges.variants.push_back(plain_variant(contender.name + "_off", contender.off));
            shapes.variants.push_back({contender.name, contender.make_with_shapes,
                                       contender.make_with_shapes ? "" : "it records no shapes"});
        }
        return std::vector{linkage_family(scenarios), ranges, shapes, passes.growth,
                           passes.to_file};
    });
}

}  // namespace tare::harness
