#include "harness/measure/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/measure/clock_profile.hpp"
#include "harness/measure/true_times.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

/// How much of the workload a pass records.
struct Exposure {
    int recordings;
    /// Within one, it takes so many turns with the baseline and the truth, which so meet the same
    /// machine and the same caches.
    std::size_t turns;
    double each_ns;  ///< With the profiler.
    bool counts_interruptions;
};

/// For a profiler that times every range. It is long enough for one that calibrates as it goes to
/// meet the machine's interruptions.
constexpr Exposure brief{1, 12, 30e6, false};
constexpr Exposure briefer{1, 6, 15e6, false};
/// For one that sees time pass only now and then: a sampler, or a clock that seldom ticks.
constexpr Exposure lasting{10, 1, 20e6, true};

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
        constexpr double trial_ns = 50e3;
        const std::size_t iterations = iterations_in(trial_ns, bare_ns_);
        trial_.begin_recording();
        subject.loop()(workload, 1);
        profiled_ns_ = std::min(trial_.time(subject.loop(), iterations),
                                trial_.time(subject.loop(), iterations)) /
                       static_cast<double>(iterations);
        subject.stop();
        subject.release();
    }

    Sample take(const Exposure& exposure) {
        for (int done = 0; done < exposure.recordings; ++done) {
            record(exposure);
        }
        Sample sample{.time_ns = trimmed_mean(times_),
                      .counters = {{counter::ranges, trial_.units},
                                   {counter::baseline_ns, trimmed_mean(baselines_)},
                                   {counter::background_ns, trimmed_mean(background_ns_)}},
                      .attribution = std::move(attribution_)};
        // Only there is every moment of an iteration inside a range.
        if (!trial_.workload.pieces.empty()) {
            sample.counters[counter::total_error_pct] =
                100 * (trimmed_mean(totals_) / trimmed_mean(baselines_) - 1);
        }
        return sample;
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
        const double turn_ns = exposure.each_ns / static_cast<double>(exposure.turns);
        const std::size_t each = iterations_in(turn_ns, std::max(bare_ns_, profiled_ns_));
        const std::size_t iterations = each * exposure.turns;
        const std::size_t warm_up = 1 + iterations / 50;
        const double aside_ns = turn_ns / 10;
        double time_ns = 0;
        double baseline_ns = 0;
        double others_ns = 0;
        trial_.begin_recording();
        subject.loop()(trial_.workload, warm_up);
        for (std::size_t turn = 0; turn < exposure.turns; ++turn) {
            // Half of each comes before the turn and half after, which cancels a drift.
            baseline_ns += time_baseline(aside_ns);
            take_true_rounds(2 * aside_ns);
            others_ns -= other_threads_cpu_ns();
            time_ns += trial_.time(subject.loop(), each);
            others_ns += other_threads_cpu_ns();
            take_true_rounds(2 * aside_ns);
            baseline_ns += time_baseline(aside_ns);
        }
        const auto count = static_cast<double>(iterations);
        times_.push_back(time_ns / count);
        baselines_.push_back(baseline_ns / static_cast<double>(2 * exposure.turns));
        background_ns_.push_back(std::max(0.0, others_ns) / count / trial_.units);
        subject.stop();
        const Recorded recorded = subject.inspect();
        attribution_.recordings.push_back({subject.self_times(truth_.names()),
                                           exposure.counts_interruptions ? 0 : times_.back()});
        const SelfTimes& profile = attribution_.recordings.back().profile;
        totals_.push_back(std::reduce(profile.begin(), profile.end()) /
                          static_cast<double>(warm_up + iterations));
        subject.release();
        recorded.require(subject.records() ? (warm_up + iterations) * truth_.ranges() : 0);
    }

    TrueTimes truth_;
    Trial trial_;
    // Roughly an iteration.
    double bare_ns_ = 0;
    double profiled_ns_ = 0;
    /// The time of an iteration that the profile has in all its rows.
    std::vector<double> totals_;
    std::vector<double> times_;
    std::vector<double> baselines_;
    std::vector<double> background_ns_;
    Attribution attribution_;
};

}  // namespace

Sample take_accuracy_pass(Subject& subject, Loop baseline, Workload& workload, bool quick) {
    const Exposure& of_every_range = quick ? briefer : brief;
    const bool is_brief = subject.times_every_range();
    Sample sample = Pass{subject, baseline, workload}.take(is_brief ? of_every_range : lasting);
    if (const auto* const recorder = dynamic_cast<const RecorderSubject*>(&subject);
        !is_brief && recorder != nullptr && !recorder->setup().samples) {
        sample.counters[counter::clock_step_ns] = measure_step(recorder->setup().clock);
    }
    return sample;
}

Variant accuracy_variant(std::string name, MakeSubject make, Loop baseline,
                         std::string_view unavailable, bool quick) {
    const auto pass = [make = std::move(make), baseline, quick](const Scenario& scenario,
                                                                const Timed& timed) {
        Workload workload = scenario.make();
        const std::unique_ptr<Subject> subject = make();
        subject->set_workload_factory(scenario.make);
        Sample sample{};
        timed([&] { sample = take_accuracy_pass(*subject, baseline, workload, quick); });
        return sample;
    };
    return {.name = std::move(name),
            .unavailable = unavailable,
            .pass = pass,
            .least_passes = quick ? accuracy_passes / 2 : accuracy_passes};
}

}  // namespace tare::harness
