#include "harness/measure/jitter.hpp"

#include <algorithm>
#include <numeric>

namespace tare::harness {

void IterationTimes::add_recording(const Trial& trial, const Plan& plan, std::size_t iterations) {
    std::vector<double> times(iterations);
    trial.begin_recording();
    trial.subject.loop()(trial.workload, plan.slice);
    static_cast<void>(trial.end_recording(plan.slice));

    trial.begin_recording();
    std::ranges::generate(times, [&] { return trial.time(trial.subject.loop(), 1); });
    const Recorded recorded = trial.end_recording(iterations).recorded;
    iterations_ += iterations;
    // A turn also has the slice that warms up, and two iterations that take back the workload's
    // pages.
    spent_ns_ += std::reduce(times.begin(), times.end()) / static_cast<double>(iterations) *
                 static_cast<double>(iterations + plan.slice + 2);

    // A recording's first iteration takes a block. Short recordings would meet that stall more
    // often than a long one does, so it is left out once for each block that was not filled. What
    // another profiler does at its first range is kept once, unless that is one of the few that it
    // samples.
    const Subject& subject = trial.subject;
    const double without_blocks = subject.period() == 1 ? 1 : 0;
    spare_blocks_ += subject.grows_by_blocks() ? recorded.unused_share : without_blocks;
    const bool skips_first = spare_blocks_ >= 1 && !times_.empty();
    spare_blocks_ -= skips_first ? 1 : 0;
    times_.insert(times_.end(), times.begin() + (skips_first ? 1 : 0), times.end());
}

bool IterationTimes::is_due(const JitterRound& round) const {
    constexpr double most_ns = 5e9;
    return iterations_ < round.number * round.iterations &&
           spent_ns_ <
               most_ns * static_cast<double>(round.number) / static_cast<double>(round.rounds);
}

}  // namespace tare::harness
