#include "harness/history/findings.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "harness/stats/shifts.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

/// Later runs can move a change by a night or two, and drift by more. An acceptance holds through
/// that, but not if the change has grown.
const Acceptance* acceptance_of(const History& history, const Finding& finding, const Shift& shift,
                                double slack) {
    const std::vector<NightValue>& samples = finding.line->samples;
    const auto date_of = [&](std::size_t index) {
        return history.nights[samples[std::min(index, samples.size() - 1)].night].date;
    };
    const std::size_t nights = 2 + (shift.last - shift.first) / 2;
    const auto found = std::ranges::find_if(history.acceptances, [&](const Acceptance& acceptance) {
        return acceptance.name == finding.series->name &&
               acceptance.date >= date_of(shift.first - std::min(shift.first, nights)) &&
               acceptance.date <= date_of(shift.last + 2) &&
               shift.after - shift.before <= std::log1p(acceptance.change) + slack;
    });
    return found != history.acceptances.end() ? &*found : nullptr;
}

/// Shifts that are each under `least` may add up to drift.
std::vector<Shift> join_small(const std::vector<Shift>& shifts, double least) {
    std::vector<Shift> joined;
    double last_rise = 0;  // If it was small.
    for (const Shift& shift : shifts) {
        const double rise =
            std::abs(shift.after - shift.before) <= least ? shift.after - shift.before : 0;
        if (rise * std::exchange(last_rise, rise) > 0) {
            joined.back().last = shift.last;
            joined.back().after = shift.after;
        } else {
            joined.push_back(shift);
        }
    }
    return joined;
}

/// Returns whether the newest night lies far above the line's level.
bool add_findings(const History& history, const Series& series, const Line& line, double threshold,
                  std::vector<Finding>& findings) {
    const double knee = series.metric.knee;
    std::vector<double> values(line.samples.size());
    std::ranges::transform(line.samples, values.begin(), [&](const NightValue& sample) {
        return log_with_knee(sample.value.value, knee);
    });
    const double least = std::log1p(
        series.metric.kind == Metric::Kind::tail ? std::max(threshold, 0.25) : threshold);
    const Shifts found = find_shifts(values, history.series.size(), std::max(least / 6, 1e-4));
    const std::vector<Shift> shifts = join_small(found.shifts, least);
    const double slack = std::max(least, 1.5 * found.noise);
    for (auto shift = shifts.begin(); shift != shifts.end(); ++shift) {
        if (std::abs(shift->after - shift->before) <= least) {
            continue;
        }
        const auto night = [&](std::size_t index) { return line.samples[index].night; };
        Finding finding{&series,
                        &line,
                        night(shift->first - 1),
                        night(shift->first),
                        night(shift->last),
                        exp_with_knee(shift->before, knee),
                        exp_with_knee(shift->after, knee),
                        std::expm1(shift->after - shift->before)};
        finding.remaining =
            std::min(finding.change, std::expm1(shifts.back().after - shift->before));
        const auto undoes = [&](const Shift& later) {
            return later.after < later.before && later.after <= shift->before + slack;
        };
        if (finding.change < 0) {
            finding.standing = Standing::improvement;
        } else if (std::any_of(shift + 1, shifts.end(), undoes)) {
            finding.standing = Standing::fixed;
        } else if (series.is_retired) {
            finding.standing = Standing::retired;
        } else if (const Acceptance* const acceptance =
                       acceptance_of(history, finding, *shift, slack)) {
            finding.standing = Standing::accepted;
            finding.reason = acceptance->reason;
        }
        findings.push_back(finding);
    }
    return found.noise > 0 && series.metric.kind != Metric::Kind::tail &&
           line.samples.back().night + 1 == history.nights.size() &&
           values.back() > found.last_level + std::max(2 * least, 6 * found.noise);
}

/// Each machine sees only some nights. Where two saw one step, it lies among the commits that both
/// suspect.
void narrow_across_machines(std::span<Finding> of_series) {
    for (Finding& a : of_series) {
        for (const Finding& b : of_series) {
            const bool are_steps = a.first == a.last && b.first == b.last;
            if (are_steps && a.line != b.line && (a.change > 0) == (b.change > 0) &&
                a.last_good < b.first && b.last_good < a.first) {
                a.last_good = std::max(a.last_good, b.last_good);
                a.first = a.last = std::min(a.first, b.first);
            }
        }
    }
}

/// A machine that has not come back cannot show the fix, but another can.
void close_from_other_machines(std::span<Finding> of_series) {
    for (Finding& finding : of_series) {
        const auto shows_fix = [&](const Finding& other) {
            return other.line != finding.line && other.first > finding.line->samples.back().night &&
                   std::log1p(other.change) < -0.75 * std::log1p(finding.change);
        };
        if (finding.standing == Standing::open && std::ranges::any_of(of_series, shows_fix)) {
            finding.standing = Standing::fixed;
        }
    }
}

}  // namespace

std::vector<Finding> find_changes(const History& history, double threshold,
                                  std::vector<std::string>* warnings) {
    std::vector<const Series*> high;
    std::vector<Finding> findings;
    for (const Series& series : history.series) {
        const std::size_t earlier = findings.size();
        for (const Line& line : series.lines) {
            if (add_findings(history, series, line, threshold, findings)) {
                high.push_back(&series);
            }
        }
        narrow_across_machines(std::span{findings}.subspan(earlier));
        close_from_other_machines(std::span{findings}.subspan(earlier));
    }
    if (warnings != nullptr && !high.empty()) {
        warnings->push_back(
            fmt::format("the newest night is far above the usual in {} series, such as {}. That "
                        "counts if it lasts three nights.",
                        high.size(), high.front()->name));
    }
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
        return std::tuple{finding.standing != Standing::open, ~finding.first,
                          -std::abs(finding.change)};
    });
    return findings;
}

}  // namespace tare::harness
