#include "harness/live/sustained_schedule.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace tare::harness {
namespace {

/// A batch's share of the time, among those that are as pressing.
double share_of(const SustainedBatch& batch, const std::vector<SustainedBatch*>& waiting) {
    std::size_t benchmarks = 0;
    for (const SustainedBatch* other : waiting) {
        benchmarks += other->is_pressing() == batch.is_pressing() ? other->names().size() : 0;
    }
    return static_cast<double>(batch.names().size()) / static_cast<double>(benchmarks);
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
        const double seconds = left.seconds - (batch->is_pressing() ? 0 : left.owed_to_short_pairs);
        if (batch->least_cost() <= seconds ||
            (left.may_overrun && (batch->pairs() == 0 || batch->is_worth_an_overrun()))) {
            return NextPair{batch, seconds * share_of(*batch, waiting)};
        }
    }
    return std::nullopt;
}

}  // namespace tare::harness
