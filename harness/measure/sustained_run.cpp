#include "harness/measure/sustained_run.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <vector>

#include "harness/measure/sample.hpp"
#include "harness/measure/sample_turns.hpp"
#include "harness/stats/estimate.hpp"

namespace tare::harness {
namespace {

/// In a long recording, the subject takes this many turns for one of the baseline's. It then has
/// most of the wall time, which matters to a profiler that flushes by the clock.
constexpr std::size_t subject_turns = 8;

/// A part of a sustained run, a few milliseconds long unless it holds a burst.
struct Stretch {
    double iterations;
    // For one iteration.
    double subject_ns;
    double baseline_ns;
    double units;

    double floor_ns;
};

double subject_time_ns(const Stretch& stretch) { return stretch.iterations * stretch.subject_ns; }

/// Adds the stretches of one recording, and takes their time from `left_ns`. Returns whether the
/// subject held all of its ranges.
bool add_recording(const Trial& trial, const Plan& plan, double& left_ns, std::mt19937& random,
                   std::vector<Stretch>& stretches) {
    constexpr std::size_t most_resident_bytes = std::size_t{512} << 20;
    using enum SampleTurns::Side;
    std::vector sides(subject_turns, subject);
    sides.push_back(floor);
    // A burst in the workload itself must not fall into a turn of the other side.
    const SampleTurns::Side compared = trial.is_baseline() ? subject : sides.emplace_back(baseline);
    SampleTurns turns{trial, plan, random};
    const std::size_t most_bytes = std::max(most_resident_bytes, trial.usage().peak_resident_bytes);

    trial.begin_recording();
    trial.subject.loop()(trial.workload, plan.slice);
    std::size_t iterations = plan.slice;
    do {
        turns.clear();
        turns.take(sides, plan.slice);
        stretches.push_back({static_cast<double>(subject_turns * plan.slice),
                             turns.each_ns(subject), turns.each_ns(compared), trial.units,
                             turns.each_ns(floor)});
        iterations += subject_turns * plan.slice;
        left_ns -= turns.time_ns(subject);
    } while (left_ns > 0 && turns.usage().peak_resident_bytes <= most_bytes);
    try {
        static_cast<void>(trial.end_recording(iterations));
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

double median_of(std::span<const Stretch> stretches, double Stretch::* figure) {
    std::vector<double> values(stretches.size());
    std::ranges::transform(stretches, values.begin(), figure);
    return median(values);
}

/// The mean of a figure of the harness's own steady loops. Only the machine can make one of those
/// many times slower, and in their few turns one such pause would weigh far too much.
double steady_mean(std::span<const Stretch> stretches, double Stretch::* figure) {
    constexpr double most_times_usual = 5;
    const double most = most_times_usual * median_of(stretches, figure);
    double sum = 0;
    for (const Stretch& stretch : stretches) {
        sum += std::min(stretch.*figure, most);
    }
    return sum / static_cast<double>(stretches.size());
}

std::vector<Stretch> run_samples(const Trial& trial, const Plan& plan, double length_ns,
                                 std::mt19937& random) {
    std::vector<Stretch> stretches;
    // So that a trimmed mean of them can leave out a burst that takes all of the length.
    constexpr std::size_t least_to_trim = 5;
    while (length_ns > 0 || stretches.size() < least_to_trim) {
        const Sample sample = take_sample(trial, plan, random);
        stretches.push_back(
            {sample.iterations, sample.time_ns, sample.counters.at(counter::baseline_ns),
             sample.counters.at(counter::ranges), sample.counters.at(counter::floor_ns)});
        length_ns -= subject_time_ns(stretches.back());
    }
    return stretches;
}

/// A recording that takes too much memory is ended, and another begun. Empty if the subject could
/// not hold all of its ranges.
std::vector<Stretch> run_long_recording(const Trial& trial, const Plan& plan, double length_ns,
                                        std::mt19937& random) {
    std::vector<Stretch> stretches;
    while (length_ns > 0) {
        if (!add_recording(trial, plan, length_ns, random, stretches)) {
            return {};
        }
    }
    return stretches;
}

/// A run that holds two and a half periods of a burst would be wrong by a fifth, so only whole
/// periods count, if there are any.
SustainedRun excess_over(std::span<const Stretch> samples, std::span<const Stretch> stretches) {
    const double usual_ns = median_of(stretches, &Stretch::subject_ns);
    const double largest_ns = std::ranges::max(stretches, {}, &Stretch::subject_ns).subject_ns;
    std::vector<std::size_t> bursts;
    double length_ns = 0;
    for (std::size_t index = 0; index < stretches.size(); ++index) {
        length_ns += subject_time_ns(stretches[index]);
        if (stretches[index].subject_ns >= (usual_ns + largest_ns) / 2) {
            bursts.push_back(index);
        }
    }
    // Bursts that have a period cover over a third of any run that holds two of them.
    if (const std::size_t between = bursts.back() - bursts.front();
        3 * between >= stretches.size()) {
        stretches = stretches.subspan(bursts.front() + 1, between);
    }
    double subject_ns = 0;
    double units = 0;
    for (const Stretch& stretch : stretches) {
        subject_ns += stretch.subject_ns / static_cast<double>(stretches.size());
        units += stretch.units / static_cast<double>(stretches.size());
    }
    const double added_ns = (subject_ns - steady_mean(stretches, &Stretch::baseline_ns)) / units;
    // The samples are brought to the run's speed, and the excess is left as it was measured: a
    // burst may be a wait, which does not follow the floor.
    const double floor_ns = steady_mean(stretches, &Stretch::floor_ns);
    std::vector<double> short_subject_ns;
    std::vector<double> short_added_ns;
    for (const Stretch& sample : samples) {
        const double speed = sample.floor_ns > 0 ? floor_ns / sample.floor_ns : 1;
        short_subject_ns.push_back(speed * sample.subject_ns);
        short_added_ns.push_back(speed * (sample.subject_ns - sample.baseline_ns) / sample.units);
    }
    constexpr double stall_times_usual = 5;
    return {subject_ns - trimmed_mean(short_subject_ns), added_ns - trimmed_mean(short_added_ns),
            length_ns, bursts.size(),
            bursts.size() > 1 && largest_ns > stall_times_usual * usual_ns};
}

}  // namespace

SustainedRun run_sustained(const Trial& trial, const Plan& plan, double length_ns,
                           bool is_one_recording, std::mt19937& random) {
    if (is_one_recording) {
        const double beside_ns = length_ns / 25;
        std::vector<Stretch> samples = run_samples(trial, plan, beside_ns, random);
        const std::vector<Stretch> recorded = run_long_recording(trial, plan, length_ns, random);
        if (!recorded.empty()) {
            std::ranges::copy(run_samples(trial, plan, beside_ns, random),
                              std::back_inserter(samples));
            return excess_over(samples, recorded);
        }
    }
    const std::vector<Stretch> samples = run_samples(trial, plan, length_ns, random);
    return excess_over(samples, samples);
}

}  // namespace tare::harness
