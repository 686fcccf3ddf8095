#include "harness/live/cost/cost_rows.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "harness/judge/ties.hpp"
#include "harness/stats/paired.hpp"

namespace tare::harness {
namespace {

std::vector<double> figures_of(const VariantRuns& runs,
                               const std::function<double(const CostSample&)>& figure) {
    std::vector<double> figures(runs.samples.size());
    std::ranges::transform(runs.samples, figures.begin(), figure);
    return figures;
}

double median_usage(const VariantRuns& runs, double Usage::* part) {
    return median(figures_of(runs, [part](const CostSample& run) { return run.usage.*part; }));
}

CostRow row_without_times(const VariantRuns& runs, const VariantRuns& off) {
    CostRow row{runs.variant, runs.failure, runs.samples.size()};
    if (!row.failure.empty()) {
        return row;
    }
    const Uncertain wall_ns = uncertain_trimmed_mean(
        figures_of(runs, [](const CostSample& run) { return run.usage.wall_ns; }), 0);
    row.jitter_pct = 100 * wall_ns.error * std::sqrt(static_cast<double>(row.runs)) / wall_ns.value;
    row.peak_bytes = median_usage(runs, &Usage::peak_bytes);
    row.written_bytes = median_usage(runs, &Usage::written_bytes);
    if (runs.variant.is_recorded()) {
        row.ranges = median(figures_of(runs, &CostSample::ranges));
        row.dropped_ranges = median(figures_of(runs, &CostSample::dropped_ranges));
    } else {
        row.written_bytes =
            std::max(0.0, row.written_bytes - median_usage(off, &Usage::written_bytes));
    }
    return row;
}

void add_times(const std::vector<VariantRuns>& variants, double Usage::* time,
               std::vector<CostRow>& rows, AddedTime CostRow::* column) {
    std::vector<CostRow*> measured;
    std::vector<std::vector<Observation>> observations;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (rows[index].failure.empty()) {
            measured.push_back(&rows[index]);
            observations.emplace_back();
            for (const CostSample& sample : variants[index].samples) {
                observations.back().push_back({sample.round, sample.usage.*time});
            }
        }
    }
    const std::vector<Uncertain> times = estimate_paired(observations);
    const Uncertain& off = times.front();
    std::vector<Estimate> percents{{}};
    for (auto own = times.begin() + 1; own != times.end(); ++own) {
        const double ratio = own->value / off.value;
        const Uncertain added_ns = *own - Uncertain{off.value, ratio * off.error, off.freedom};
        const double half_ns = half_width(added_ns, tail_of_95);
        const auto in_percent = [&](double ns) { return 100 * ns / off.value; };
        percents.push_back({in_percent(added_ns.value), in_percent(added_ns.value - half_ns),
                            in_percent(added_ns.value + half_ns)});
    }
    const std::vector<std::string> marks = tie_marks(percents);
    for (std::size_t index = 0; index < measured.size(); ++index) {
        CostRow& row = *measured[index];
        row.*column = {times[index].value, percents[index], marks[index],
                       row.ranges > 0 ? (times[index].value - off.value) / row.ranges : no_figure};
    }
}

}  // namespace

std::vector<CostRow> cost_rows(const std::vector<VariantRuns>& variants) {
    const auto sampled =
        std::ranges::find(variants, CostVariant::Kind::sampling,
                          [](const VariantRuns& runs) { return runs.variant.kind; });
    std::vector<CostRow> rows;
    for (const VariantRuns& runs : variants) {
        CostRow& row = rows.emplace_back(row_without_times(runs, variants.front()));
        if (sampled != variants.end() && &runs != &*sampled && runs.failure.empty()) {
            row.score = score_profile(runs.shares, sampled->shares);
        }
    }
    add_times(variants, &Usage::wall_ns, rows, &CostRow::wall);
    add_times(variants, &Usage::cpu_ns, rows, &CostRow::cpu);
    return rows;
}

}  // namespace tare::harness
