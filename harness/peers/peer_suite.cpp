#include "harness/peers/peer_suite.hpp"

#include <fstream>

#include "harness/benchmarks/families.hpp"
#include "harness/measure/peak_memory.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "harness/measure/trial.hpp"
#include "harness/peers/fresh_process.hpp"
#include "harness/runner/suite.hpp"
#include "harness/system/scratch_folder.hpp"
#include "profiler/decode/recorded_trace.hpp"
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

PeerRows ours() {
    return {"tare",
            16,
            true,
            [] { return shipped_subject<PushPopProbe>(); },
            &scenarios::iterate<PushPopProbe>,
            &single_ranges<PushPopProbe>,
            [] { return shipped_subject<scenarios::InputsProbe<detail::FlatShapes>>(); },
            [](Subject& subject, const std::filesystem::path& path) {
                detail::make_trace(
                    std::shared_ptr<const detail::RecordedBlocks>{
                        std::shared_ptr<void>{}, &dynamic_cast<RecorderSubject&>(subject).trace()})
                    .save(path);
            }};
}

Sample grow(const PeerRows& profiler, bool times_each) {
    Workload empty = scenarios::make_empty();
    Subject& subject = *profiler.make().release();  // Its process ends with it.
    subject.set_workload_factory(scenarios::make_empty);
    back_free_memory(profiler.most_range_bytes * grown_ranges);
    Sample sample = times_each
                        ? Sample{0, time_each_range(subject, profiler.single, empty, grown_ranges)}
                        : time_growth(subject, empty, grown_ranges, time_of);
    if (profiler.counts_long_recordings) {
        end_growth(subject, grown_ranges);
    }
    return sample;
}

Sample save(const PeerRows& profiler) {
    Workload empty = scenarios::make_empty();
    const std::unique_ptr<Subject> subject = profiler.make();
    back_free_memory(profiler.most_range_bytes * grown_ranges);
    subject->start(nullptr);
    subject->loop()(empty, saved_ranges / Workload::bare_range_count);
    const ScratchFolder folder;
    const PeakMemory peak;
    const double time_ns = time_of([&] {
        subject->stop();
        profiler.save(*subject, folder / "trace.json");
    });
    Sample sample{time_ns,
                  {{counter::peak_bytes, peak.added_bytes()}, {counter::ranges, saved_ranges}}};
    Recorded in_file;
    std::ifstream file{folder / "trace.json"};
    for (std::string line; std::getline(file, line);) {
        in_file.ranges += line.find(empty.bare_name.text()) != std::string::npos ? 1U : 0U;
    }
    in_file.require(saved_ranges);
    return sample;
}

struct Passes {
    FreshProcess process;
    Family growth{.name = "growth",
                  .scenarios = {{.name = "10m"}},
                  .variants = {},
                  .unit = units::fresh_range,
                  .baseline = baseline_variant};
    Family to_file{.name = "to_file",
                   .scenarios = {{.name = "1m"}},
                   .variants = {},
                   .unit = units::exported_range,
                   .baseline = "zero"};

    void add(const PeerRows& profiler) {
        const auto mean =
            process.add(profiler.name + " mean", [profiler] { return grow(profiler, false); });
        const auto tails =
            process.add(profiler.name + " tails", [profiler] { return grow(profiler, true); });
        growth.variants.push_back({.name = profiler.name,
                                   .pass =
                                       [=](const Scenario& /*scenario*/, const Timed& /*timed*/) {
                                           Sample sample = mean();
                                           sample.counters.merge(tails().counters);
                                           return sample;
                                       },
                                   .least_passes = 3});
        const auto saved =
            process.add(profiler.name + " save", [profiler] { return save(profiler); });
        to_file.variants.push_back(
            {.name = profiler.name,
             .unavailable = profiler.save ? "" : "its package has no program that writes a trace",
             .pass = [=](const Scenario& /*scenario*/, const Timed& /*timed*/) { return saved(); },
             .least_passes = 3});
    }
};

}  // namespace

int run_beside_tare(int argc, char** argv, const PeerRows& peer) {
    const std::array profilers{ours(), peer};
    Passes passes;
    for (const PeerRows& profiler : profilers) {
        passes.add(profiler);
    }
    passes.process.serve();
    return run_suite(argc, argv, [&](const std::vector<Scenario>& scenarios) {
        Family ranges = profiler_family("ranges", short_list(scenarios));
        Family shapes = profiler_family("two_shapes", scenarios_named(scenarios, "empty"));
        ranges.variants.push_back({"tare_fresh", fresh_subject});
        for (const PeerRows& profiler : profilers) {
            ranges.variants.push_back({profiler.name, [make = profiler.make] {
                                           back_free_memory(std::size_t{256} << 20);
                                           return make();
                                       }});
            ranges.variants.push_back(plain_variant(profiler.name + "_off", profiler.off));
            shapes.variants.push_back({profiler.name, profiler.make_with_shapes,
                                       profiler.make_with_shapes ? "" : "it records no shapes"});
        }
        return std::vector{linkage_family(scenarios), ranges, shapes, passes.growth,
                           passes.to_file};
    });
}

}  // namespace tare::harness
