#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <tare/summary.hpp>

namespace tare::detail {

/// The mean of some runs of one program. A run that lacks a row counts as 0 there.
struct MeanSummary {
    /// Its facts are the first run's.
    Summary summary;
    std::size_t runs = 1;
    /// For each row: the variance of its judged_figure() from run to run. Empty for one run.
    std::vector<double> variances{};

    /// `row` is one of its own, or null.
    [[nodiscard]] double variance_of(const SummaryRow* row) const {
        return row != nullptr && runs > 1
                   ? variances[static_cast<std::size_t>(row - summary.rows.data())]
                   : 0;
    }
};

/// The figure that `by` names, or the self time for the name. An asynchronous span's length counts
/// as its self time.
double judged_figure(const SummaryRow& row, SortBy by);

/// `summary_of` gives each run in turn, made with `options`, so that only one is held at a time.
/// Throws std::runtime_error if some runs are sampled or corrected, and others are not.
MeanSummary mean_summary(std::size_t runs, const std::function<Summary(std::size_t)>& summary_of,
                         const SummaryOptions& options);

}  // namespace tare::detail
