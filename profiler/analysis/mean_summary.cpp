#include "profiler/analysis/mean_summary.hpp"

#include <array>
#include <cmath>
#include <stdexcept>

#include "profiler/analysis/row_tree.hpp"

namespace tare::detail {
namespace {

/// Calls `visit` with each figure of a row that has a mean, in a fixed order.
void for_each_figure(SummaryRow& row, auto visit) {
    Times no_times;
    for (Times* times : {&row.measured, row.corrected ? &*row.corrected : &no_times}) {
        for (std::int64_t* time : {&times->total_ns, &times->self_ns, &times->mean_ns,
                                   &times->p50_ns, &times->p99_ns, &times->max_ns}) {
            visit(*time);
        }
    }
    visit(row.calls);
    visit(row.device.total_ns);
    visit(row.self_uncertainty_ns);
    visit(row.asynchronous_ns);
    visit(row.off_cpu_ns);
    if (row.error) {
        visit(row.error->self_ns);
    }
}

class RowSums {
public:
    void add(SummaryRow row, SortBy by) {
        std::size_t index = 0;
        for_each_figure(row,
                        [&](auto figure) { sums_.at(index++) += static_cast<double>(figure); });
        const double judged = judged_figure(row, by);
        judged_ += judged;
        judged_squares_ += judged * judged;
        latest_ = std::move(row);
    }

    [[nodiscard]] SummaryRow mean(double runs) && {
        std::size_t index = 0;
        for_each_figure(latest_, [&]<class Figure>(Figure& figure) {
            constexpr double most = 9e18;
            figure = static_cast<Figure>(std::min(most, std::round(sums_.at(index++) / runs)));
        });
        return std::move(latest_);
    }

    [[nodiscard]] double variance(double runs) const {
        return std::max(0.0, judged_squares_ - judged_ * judged_ / runs) / (runs - 1);
    }

private:
    SummaryRow latest_;
    std::array<double, 18> sums_{};
    double judged_ = 0;
    double judged_squares_ = 0;
};

bool are_of_one_kind(const Summary& one, const Summary& other) {
    return one.sampling.has_value() == other.sampling.has_value() &&
           (one.total.corrected.has_value() == other.total.corrected.has_value() ||
            one.rows.empty() || other.rows.empty());
}

}  // namespace

double judged_figure(const SummaryRow& row, SortBy by) {
    by = by == SortBy::name ? SortBy::self : by;
    return static_cast<double>(sort_key(row, by)) +
           (by == SortBy::self ? static_cast<double>(row.asynchronous_ns) : 0);
}

MeanSummary mean_summary(std::size_t runs, const std::function<Summary(std::size_t)>& summary_of,
                         const SummaryOptions& options) {
    MeanSummary mean{summary_of(0), runs};
    if (runs == 1) {
        return mean;
    }
    RowTree<RowSums, std::string> tree;
    RowSums total;
    const auto add = [&](const Summary& summary) {
        if (!are_of_one_kind(mean.summary, summary)) {
            throw std::runtime_error{
                "the traces of one side were recorded in different modes or with different clocks, "
                "so they have no mean."};
        }
        total.add(summary.total, options.sort_by);
        tree.add(summary, options.group_by,
                 [&](const SummaryRow& row, RowSums& sums) { sums.add(row, options.sort_by); });
    };
    add(mean.summary);
    for (std::size_t run = 1; run < runs; ++run) {
        add(summary_of(run));
    }
    const auto count = static_cast<double>(runs);
    mean.summary.total = std::move(total).mean(count);
    mean.summary.rows.clear();
    for (RowSums& sums : std::move(tree).in_order([](const RowSums& /*any*/) { return 0; })) {
        mean.variances.push_back(sums.variance(count));
        mean.summary.rows.push_back(std::move(sums).mean(count));
    }
    return mean;
}

}  // namespace tare::detail
