#include "profiler/analysis/chance.hpp"

#include <algorithm>
#include <cmath>

#include "profiler/analysis/student.hpp"

namespace tare::detail {

Chance::Chance(const MeanSummary& before, const MeanSummary& after,
               const std::vector<RowPair>& pairs, SortBy by)
    : before_{before}, after_{after}, by_{by}, rows_{static_cast<double>(pairs.size())} {
    for (const RowPair& pair : pairs) {
        sum_of_figures_ += figure_of(pair.before) + figure_of(pair.after);
    }
}

double Chance::figure_of(const SummaryRow* row) const {
    return row != nullptr ? std::max(0.0, judged_figure(*row, by_)) : 0;
}

Chance::Test Chance::test_of(const RowPair& pair) const {
    const auto runs_before = static_cast<double>(before_.runs);
    const auto runs_after = static_cast<double>(after_.runs);
    double of_before = before_.variance_of(pair.before) / runs_before;
    double of_after = after_.variance_of(pair.after) / runs_after;
    double freedom = std::max(runs_before, runs_after) - 1;
    // A side with one run is taken to vary as the other does. Otherwise this is Welch's test.
    if (before_.runs == 1) {
        of_before = of_after * runs_after;
    } else if (after_.runs == 1) {
        of_after = of_before * runs_before;
    } else if (of_before + of_after > 0) {
        freedom = std::pow(of_before + of_after, 2) / (of_before * of_before / (runs_before - 1) +
                                                       of_after * of_after / (runs_after - 1));
    }
    // Bonferroni's correction, with half of the level shared out by size. So a thousand small rows
    // do not hide a change in a large one.
    const double size = figure_of(pair.before) + figure_of(pair.after);
    const double share = (1 / rows_ + size / std::max(1.0, sum_of_figures_)) / 2;
    constexpr double rounding_slack = 1e-9;
    return {figure_of(pair.after) - figure_of(pair.before), std::sqrt(of_before + of_after),
            static_cast<int>(freedom + rounding_slack), chance_of_false_alarm * share};
}

double Chance::margin_of(const RowPair& pair) const {
    const Test test = test_of(pair);
    return test.error * student_bound(test.level, test.freedom);
}

bool Chance::is_exceeded_by(const RowPair& pair) const {
    const Test test = test_of(pair);
    return test.change != 0 &&
           1 - student_within(std::abs(test.change) / test.error, test.freedom) < test.level;
}

}  // namespace tare::detail
