#include "harness/live/sustained_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "harness/stats/bursts.hpp"

namespace tare::harness {
namespace {

/// A pair after the first is twice as long as the one before it, if there is time. Google Benchmark
/// calls a benchmark afresh for each run, and so a run may lack the last of its bursts; a few long
/// runs lack fewer than many short ones.
double weight_of_pair(std::size_t pairs_before) { return std::exp2(pairs_before); }

/// The length of a batch's next run, if it and those that are as pressing share `seconds` for all
/// the runs that they still want.
double fair_length(const SustainedBatch& batch, const std::vector<SustainedBatch*>& waiting,
                   double seconds) {
    constexpr double longest = 2.5;
    double cost = 0;
    for (const SustainedBatch* other : waiting) {
        for (std::size_t pairs = other->pairs();
             pairs < runs_for_bursts && other->is_pressing() == batch.is_pressing(); ++pairs) {
            cost += other->cost_of(weight_of_pair(pairs));
        }
    }
    return std::min(longest, weight_of_pair(batch.pairs()) * seconds / cost);
}

}  // namespace

std::optional<NextPair> next_sustained_pair(std::list<SustainedBatch>& batches,
                                            const TimeLeft& left) {
    std::vector<SustainedBatch*> waiting;
    for (SustainedBatch& batch : batches) {
        if (batch.wants_a_pair()) {
            waiting.push_back(&batch);
        }
    }
    std::ranges::stable_sort(waiting, {}, [](const SustainedBatch* batch) {
        return std::tuple{batch->pairs() > 0, !batch->is_pressing(), batch->pairs()};
    });
    for (SustainedBatch* batch : waiting) {
        const bool is_first = batch->pairs() == 0;
        const double seconds = left.seconds - (batch->is_pressing() ? 0 : left.owed_to_short_pairs);
        const double least = batch->least_seconds();
        if (batch->cost_of(least) <= seconds ||
            (left.may_overrun && (is_first || batch->may_hide_a_large_change()))) {
            return NextPair{
                batch, is_first ? least : std::max(least, fair_length(*batch, waiting, seconds))};
        }
    }
    return std::nullopt;
}

}  // namespace tare::harness
