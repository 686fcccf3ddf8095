#include "harness/compare/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/runs/judgement.hpp"
#include "harness/runs/metric.hpp"

namespace tare::harness {
namespace {

Uncertain judged(const Row& row) {
    Entry entry;
    entry.counters = row.counters;
    const std::optional<Reading> reading =
        read_metric(default_metrics(entry).front(), Repetitions{&entry});
    return reading ? reading->judged : Uncertain{};
}

/// Every row was paired with the baseline, so beside that row the baseline is known exactly.
Row own_baseline(Row row) {
    for (const char* counter : {"overhead_ns", "overhead_lo_ns", "overhead_hi_ns"}) {
        row.counters[counter] = 0;
    }
    return row;
}

class Ranker {
public:
    Ranker(const Group& group, std::string baseline, std::size_t rows, double threshold)
        : baseline_{std::move(baseline)}, rows_{rows}, threshold_{threshold} {
        for (const JudgedRow& each : group.rows) {
            (each.row.status == Status::measured ? measured_ : unmeasured_).push_back({each.row});
            if (each.row.variant == "control" && each.row.status == Status::measured) {
                layout_ = std::abs(judged(each.row).value - judged(own_baseline(each.row)).value);
            }
        }
        std::ranges::stable_sort(measured_, {},
                                 [](const RankedRow& ranked) { return judged(ranked.row).value; });
    }

    [[nodiscard]] std::string cheapest_recorder() const {
        const auto found = std::ranges::find_if(
            measured_, [](const RankedRow& ranked) { return ranked.row["bytes_per_range"] >= 1; });
        return found != measured_.end() ? found->row.variant : baseline_;
    }

    /// Empty if there is no such variant.
    std::vector<RankedRow> rank(const std::string& reference) && {
        const auto found = std::ranges::find(
            measured_, reference, [](const RankedRow& ranked) { return ranked.row.variant; });
        if (found == measured_.end() && reference != baseline_) {
            return {};
        }
        for (std::size_t leader = 0, index = 0; index < measured_.size(); ++index) {
            RankedRow& ranked = measured_[index];
            if (index > 0 &&
                change_of(ranked.row, measured_[leader].row).verdict == Verdict::slower) {
                leader = index;
            } else if (index > 0) {
                ranked.is_tied = measured_[leader].is_tied = true;
            }
            ranked.rank = static_cast<int>(leader) + 1;
            if (ranked.row.variant != reference) {
                ranked.change = change_of(
                    ranked.row, reference == baseline_ ? own_baseline(ranked.row) : found->row);
            }
        }
        measured_.insert(measured_.end(), unmeasured_.begin(), unmeasured_.end());
        return std::move(measured_);
    }

private:
    /// Beside sampling, allows for what the control shows of layout, and for the machine's pace.
    [[nodiscard]] Change change_of(const Row& row, const Row& other) const {
        const double scale_ns =
            std::fmax(other.real_time_ns / other["ranges"], other["floor_ns"] / 2);
        return judge_change({judged(row) - judged(other)}, rows_, threshold_,
                            layout_ + std::fmax(0, drift_ns(row, other) / scale_ns));
    }

    std::string baseline_;
    std::size_t rows_;
    double threshold_;
    double layout_ = 0;
    std::vector<RankedRow> measured_;
    std::vector<RankedRow> unmeasured_;
};

}  // namespace

std::vector<Ranking> rank_variants(const Run& run, const std::string& against, double threshold) {
    std::vector<Ranking> rankings;
    for (const Group& group : judge(run).groups) {
        Ranker ranker{group, run.fact(context_key::baseline_of + group.family, "no_profiler"),
                      run.rows.size(), threshold};
        const std::string reference = against.empty() ? ranker.cheapest_recorder() : against;
        if (std::vector<RankedRow> rows = std::move(ranker).rank(reference); !rows.empty()) {
            rankings.push_back({group.family, group.scenario, reference, std::move(rows)});
        }
    }
    if (rankings.empty()) {
        throw std::runtime_error{
            fmt::format("--against {}: the run has measured no such variant", against)};
    }
    return rankings;
}

std::vector<Ranking> rank_newcomers(const Sides& sides, const Comparison& comparison,
                                    double threshold) {
    std::set<std::string> added;
    for (const ComparedRow& row : comparison.rows) {
        if (row.verdict == Verdict::added && row.metric == "overhead_ns") {
            added.insert(short_name(row.benchmark));
        }
    }
    if (added.empty()) {
        return {};
    }
    std::vector<Ranking> rankings = rank_variants(run_of(sides.next), "", threshold);
    std::erase_if(rankings, [&](const Ranking& ranking) {
        return std::ranges::none_of(ranking.rows, [&](const RankedRow& ranked) {
            return added.contains(ranked.row.name());
        });
    });
    return rankings;
}

}  // namespace tare::harness
