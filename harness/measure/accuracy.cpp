#include "harness/measure/accuracy.hpp"

#include <algorithm>
#include <cmath>

#include "harness/measure/clock_profile.hpp"
#include "harness/measure/true_times.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

/// How much of the workload a pass records.
struct Exposure {
    int recordings;
    double each_ns;
    bool counts_interruptions;
};

/// For a profiler that times every range.
constexpr Exposure brief{4, 1e6, false};
/// For one that sees time pass only now and then: a sampler, or a clock that seldom ticks.
constexpr Exposure lasting{10, 20e6, true};

std::size_t iterations_in(double length_ns, double iteration_ns) {
    return static_cast<std::size_t>(std::ceil(length_ns / iteration_ns));
}

class Pass {
public:
    Pass(Subject& subject, Loop baseline, Workload& workload)
        : truth_{workload},
          trial_{subject, baseline, workload, static_cast<double>(truth_.ranges())} {
        constexpr std::size_t few = 3;
        bare_ns_ =
            std::max(1.0, std::min(trial_.time(baseline, few), trial_.time(baseline, few)) / few);
    }

    Sample take(const Exposure& exposure) {
        const double aside_ns = std::min(exposure.each_ns / 4, 2e6);
        for (int done = 0; done < exposure.recordings; ++done) {
            // Half of each comes before the recording and half after, which cancels a drift.
            const double before_ns = time_baseline(aside_ns);
            take_true_rounds(aside_ns);
            record(exposure);
            take_true_rounds(aside_ns);
            baselines_.push_back((before_ns + time_baseline(aside_ns)) / 2);
        }
        return {.time_ns = trimmed_mean(times_),
                .counters = {{counter::ranges, trial_.units},
                             {counter::baseline_ns, trimmed_mean(baselines_)},
                             {counter::background_ns, trimmed_mean(background_ns_)}},
                .attribution = std::move(attribution_)};
    }

private:
    /// Of one iteration.
    [[nodiscard]] double time_baseline(double length_ns) const {
        const std::size_t iterations = iterations_in(length_ns, bare_ns_);
        trial_.baseline(trial_.workload, 1 + iterations / 8);
        return trial_.time(trial_.baseline, iterations) / static_cast<double>(iterations);
    }

    void take_true_rounds(double length_ns) {
        const std::size_t iterations = std::min<std::size_t>(8, iterations_in(10e3, bare_ns_));
        // More ranges make a round longer, and each range's share of it smaller.
        const double until_ns =
            now_ns() + length_ns * std::max(1.0, trial_.units * trial_.units / 25);
        do {
            attribution_.true_rounds.push_back(truth_.take_round(iterations));
        } while (now_ns() < until_ns);
    }

    void record(const Exposure& exposure) {
        Subject& subject = trial_.subject;
        const std::size_t iterations = iterations_in(exposure.each_ns, bare_ns_);
        const std::size_t warm_up = 1 + iterations / 50;
        trial_.begin_recording();
        subject.loop()(trial_.workload, warm_up);
        const double cpu_before = other_threads_cpu_ns();
        const auto count = static_cast<double>(iterations);
        times_.push_back(trial_.time(subject.loop(), iterations) / count);
        background_ns_.push_back(std::max(0.0, other_threads_cpu_ns() - cpu_before) / count /
                                 trial_.units);
        subject.stop();
        const Recorded recorded = subject.inspect();
        attribution_.recordings.push_back({subject.self_times(truth_.names()),
                                           exposure.counts_interruptions ? 0 : times_.back()});
        subject.release();
        recorded.require(subject.records() ? (warm_up + iterations) * truth_.ranges() : 0);
    }

    TrueTimes truth_;
    Trial trial_;
    double bare_ns_ = 0;  ///< Roughly an iteration.
    std::vector<double> times_;
    std::vector<double> baselines_;
    std::vector<double> background_ns_;
    Attribution attribution_;
};

}  // namespace

Sample take_accuracy_pass(Subject& subject, Loop baseline, Workload& workload) {
    const bool is_brief = subject.times_every_range();
    Sample sample = Pass{subject, baseline, workload}.take(is_brief ? brief : lasting);
    if (const auto* const recorder = dynamic_cast<const RecorderSubject*>(&subject);
        !is_brief && recorder != nullptr && !recorder->setup().samples) {
        sample.counters[counter::clock_step_ns] = measure_step(recorder->setup().clock);
    }
    return sample;
}

Variant accuracy_variant(std::string name, MakeSubject make, Loop baseline,
                         std::string_view unavailable) {
    const auto pass = [make = std::move(make), baseline](const Scenario& scenario,
                                                         const Timed& timed) {
        Workload workload = scenario.make();
        const std::unique_ptr<Subject> subject = make();
        subject->set_workload_factory(scenario.make);
        Sample sample{};
        timed([&] { sample = take_accuracy_pass(*subject, baseline, workload); });
        return sample;
    };
    return {.name = std::move(name),
            .unavailable = unavailable,
            .pass = pass,
            .least_passes = accuracy_passes};
}

}  // namespace tare::harness
