#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/live/cost/variant_runner.hpp"

/// The arithmetic of `tare cost`: from each variant's runs to its row.
namespace tare::harness {

/// A variant's wall time or CPU time, beside that with no profiler.
struct AddedTime {
    /// Of a whole run.
    double run_ns = no_figure;
    /// With its 95% interval.
    Estimate percent{no_figure, no_figure, no_figure};
    /// See tie_marks().
    std::string ties{};
    double range_ns = no_figure;
};

/// A figure that does not apply is NaN. A row with a failure has no figure.
struct CostRow {
    CostVariant variant;
    std::string failure{};
    std::size_t runs = 0;
    AddedTime wall{};
    AddedTime cpu{};
    /// The standard deviation of the runs' wall times, as a share of their mean.
    double jitter_pct = no_figure;
    double ranges = no_figure;
    double dropped_ranges = no_figure;
    double peak_bytes = no_figure;
    /// By the profiler.
    double written_bytes = no_figure;
    /// For a traced profile.
    std::optional<ProfileScore> score{};
};

/// The first variant is `off`, and each that has not failed has at least two samples.
std::vector<CostRow> cost_rows(const std::vector<VariantRuns>& variants);

}  // namespace tare::harness
