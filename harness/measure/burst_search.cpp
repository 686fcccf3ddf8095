#include "harness/measure/burst_search.hpp"

#include <vector>

#include "harness/stats/bursts.hpp"

namespace tare::harness {

Bursts search_for_bursts(const SoughtExcess& sought, const SustainedEffort& effort,
                         const RunSustained& run) {
    // A tenth more, so that the run's end is no reason to miss a burst.
    const double length_ns = 1.1e9 * effort.seconds;
    SustainedRun first = run(length_ns, true);
    // A profiler that gets cheaper in a long recording has probably filled up, and drops ranges.
    const bool is_one_recording = first.has_stalls || first.*sought.figure >= -sought.tolerance_ns;
    if (!is_one_recording) {
        first = run(length_ns, false);
    }
    // Where bursts are few, three times as long holds at least one whole period.
    constexpr std::size_t enough_bursts = 4;
    const double next_length_ns = first.bursts >= enough_bursts ? length_ns : 3 * length_ns;

    // Bursts that come at random need more runs to be told from one pause of the machine's.
    constexpr std::size_t most_runs = 10;
    std::vector<Excess> runs{{first.*sought.figure, first.length_ns}};
    while (true) {
        const Uncertain excess = mean_excess(runs);
        const bool is_shown =
            runs.size() >= runs_for_bursts && is_shown_beyond(excess, sought.tolerance_ns);
        // One pause that the kernel does not report can put a run far out.
        const bool is_settled = is_shown && half_width(excess, tail_of_95) <= excess.value / 5;
        // The few short samples beside one run may have been slow enough to cancel its stalls.
        const bool is_hinted =
            excess.value > sought.tolerance_ns || (runs.size() == 1 && first.has_stalls);
        if (is_settled || !effort.follows_up || !is_hinted || runs.size() == most_runs) {
            return {excess, is_shown, length_ns};
        }
        const SustainedRun next = run(next_length_ns, is_one_recording);
        runs.push_back({next.*sought.figure, next.length_ns});
    }
}

}  // namespace tare::harness
