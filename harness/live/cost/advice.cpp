#include "harness/live/cost/advice.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/judge/judgement.hpp"
#include "harness/judge/ties.hpp"
#include "profiler/render/table.hpp"

namespace tare::harness {
namespace {

/// A timeline is worth so much more of the run's time.
constexpr double timeline_worth_pct = 5;

bool is_right(const CostRow& row) {
    return row.score && row.score->names > 1 &&
           row.score->misattributed_pct <= ClockFacts::most_right_pct;
}

/// The default clock, unless it is wrong, or another is right and clearly cheaper. Null if there is
/// none that ran and is not wrong.
const CostRow* best_tracer(const std::vector<CostRow>& rows) {
    const CostRow* best = nullptr;
    for (const CostRow& row : rows) {
        if (row.variant.kind != CostVariant::Kind::tracing || !row.failure.empty()) {
            continue;
        }
        const bool is_cheaper =
            best == nullptr || row.wall.percent.high + timeline_worth_pct < best->wall.percent.low;
        if (row.variant.setting.empty() ? !is_wrong(row) : is_right(row) && is_cheaper) {
            best = &row;
        }
    }
    return best;
}

std::string with_setting(const CostRow& row) {
    return fmt::format("{} ({}{}TARE_TRACE=run.tare)",
                       row.variant.kind == CostVariant::Kind::sampling ? "sampling" : "tracing",
                       row.variant.setting, row.variant.setting.empty() ? "" : " ");
}

std::string cost_of(const CostRow& row) {
    const Estimate& percent = row.wall.percent;
    return percent.low > 0 ? fmt::format("adds {}%", format_figure(percent.value, 1))
                           : fmt::format("adds at most {:.0f}%", std::max(1.0, percent.high));
}

std::string cost_and_error_of(const CostRow& row) {
    if (!row.score || row.score->names == 1) {
        return cost_of(row);
    }
    return fmt::format("{} and misattributes {}{:.1f}% of the time", cost_of(row),
                       is_right(row) ? "" : "perhaps ", row.score->misattributed_pct);
}

}  // namespace

bool is_wrong(const CostRow& row) {
    return row.score &&
           row.score->misattributed_pct - row.score->error_pct > ClockFacts::most_right_pct;
}

Advice advise(const std::vector<CostRow>& rows) {
    const auto sampling = std::ranges::find(rows, CostVariant::Kind::sampling,
                                            [](const CostRow& row) { return row.variant.kind; });
    if (sampling == rows.end()) {
        return {"",
                "This program made no range, so tare has nothing to record. To add some, include "
                "<tare/tare.hpp>, put TARE_RANGE(\"name\") at the start of each scope that you "
                "want to time, and link tare::tare. In C, use <tare/tare.h>."};
    }
    const CostRow* const tracer = best_tracer(rows);
    const bool can_sample = sampling->failure.empty();
    if (tracer == nullptr && !can_sample) {
        return {"", "Nothing can be recommended, because the program failed while tare recorded."};
    }
    if (tracer == nullptr) {
        return {sampling->variant.name,
                fmt::format("Use {}: it {}, and no clock traced this program right.",
                            with_setting(*sampling), cost_of(*sampling))};
    }
    if (!can_sample || tracer->wall.percent.value <=
                           std::max(0.0, sampling->wall.percent.value) + timeline_worth_pct) {
        return {tracer->variant.name,
                fmt::format("Use {}: it {}.", with_setting(*tracer), cost_and_error_of(*tracer))};
    }
    return {
        sampling->variant.name,
        fmt::format("Use {} for totals: it {}. For a timeline or single calls use {}, which {}.{}",
                    with_setting(*sampling), cost_of(*sampling), with_setting(*tracer),
                    cost_and_error_of(*tracer),
                    are_tied(tracer->wall.percent, sampling->wall.percent)
                        ? " Their costs tie, so raise --budget to be sure."
                        : "")};
}

}  // namespace tare::harness
