#pragma once

#include <vector>

#include "profiler/analysis/diff.hpp"
#include "profiler/analysis/mean_summary.hpp"

namespace tare::detail {

/// The share of diffs of unchanged code in which some row may be called beyond chance.
inline constexpr double chance_of_false_alarm = 0.05;

/// Tells which changes are larger than the differences between the runs of one side explain.
class Chance {
public:
    /// At least one side has several runs. Both must outlive this. `pairs` are all of their rows.
    Chance(const MeanSummary& before, const MeanSummary& after, const std::vector<RowPair>& pairs,
           SortBy by);

    /// The largest change in the pair's judged_figure() that chance explains.
    [[nodiscard]] double margin_of(const RowPair& pair) const;
    [[nodiscard]] bool is_exceeded_by(const RowPair& pair) const;

private:
    struct Test {
        double change;
        double error;
        int freedom;
        /// This row's part of chance_of_false_alarm.
        double level;
    };
    [[nodiscard]] Test test_of(const RowPair& pair) const;
    [[nodiscard]] double figure_of(const SummaryRow* row) const;

    const MeanSummary& before_;
    const MeanSummary& after_;
    SortBy by_;
    double rows_;
    double sum_of_figures_ = 0;
};

}  // namespace tare::detail
