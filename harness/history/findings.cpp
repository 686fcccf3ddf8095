#include "harness/history/findings.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "harness/history/drift_starts.hpp"
#include "harness/history/line_changes.hpp"
#include "harness/judge/overhead_change.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

/// Shifts that are each under `least` may add up to drift.
std::vector<Shift> join_small(const std::vector<Shift>& shifts, double least) {
    std::vector<Shift> joined;
    double last_rise = 0;  // If it was small.
    for (const Shift& shift : shifts) {
        const double rise = std::abs(shift.rise()) <= least ? shift.rise() : 0;
        if (rise * std::exchange(last_rise, rise) > 0) {
            joined.back().last = shift.last;
            joined.back().after = shift.after;
            joined.back().is_clear = joined.back().is_clear || shift.is_clear;
        } else {
            joined.push_back(shift);
        }
    }
    return joined;
}

/// Turns one line's changes into findings.
class LineJudge {
public:
    LineJudge(const History& history, const Cohort& cohort, const LineChanges& changes,
              double threshold)
        : history_{history},
          cohort_{cohort},
          changes_{changes},
          series_{*changes.member.series},
          samples_{changes.member.line->samples},
          threshold_{threshold},
          slack_{std::max(changes.least, 1.5 * changes.noise)} {}

    void add_findings(std::vector<Finding>& findings) const {
        if (const std::optional<Flips>& flips = changes_.flips) {
            Finding& finding =
                findings.emplace_back(finding_of({flips->first, flips->last, 0, flips->gap}, 0));
            finding.before = finding.after = finding.left = no_figure;
            finding.is_from_zero = false;
            finding.standing = Standing::unstable;
            finding.evidence =
                fmt::format("It went {} times between two levels that are {:.0f}% apart.",
                            flips->count, 100 * finding.change());
        }
        const std::vector<Shift> shifts = join_small(changes_.shifts, changes_.least);
        for (std::span<const Shift> rest = shifts; !rest.empty(); rest = rest.subspan(1)) {
            if (rest.front().is_clear && std::abs(rest.front().rise()) > changes_.least) {
                findings.push_back(judged(rest.front(), rest.subspan(1)));
            }
        }
    }

private:
    [[nodiscard]] Finding finding_of(const Shift& shift, double rise_left) const {
        constexpr std::size_t nights_of_level = 5;
        const auto night = [&](std::size_t index) { return samples_[index].night; };
        Finding finding{&series_,
                        changes_.member.line,
                        changes_.member.line->machine,
                        Span{night(shift.first - 1), night(shift.first), night(shift.last)},
                        shift.rise(),
                        rise_left};
        finding.possible = {night(shift.earliest - 1) + 1, night(shift.latest)};
        if (finding.is_drift()) {
            const double slope =
                shift.rise() / static_cast<double>(finding.nights.last - finding.nights.last_good);
            finding.start_weight =
                std::pow(slope / changes_.noise, 2) * static_cast<double>(shift.last - shift.first);
        }

        const std::span<const NightValue> earlier =
            samples_.first(shift.first).last(std::min(shift.first, nights_of_level));
        std::vector<NightValue> sorted{earlier.begin(), earlier.end()};
        std::ranges::sort(sorted, {}, &NightValue::plain);
        const NightValue& typical = sorted[sorted.size() / 2];
        const double knee = series_.metric.knee * (series_.is_over_floor ? typical.floor_ns : 1);
        if (series_.is_over_floor) {
            const OverheadScale scale = scale_of(row_of(typical), typical.plain);
            finding.weight = scale.overhead_ns / scale.workload_ns;
        } else if (series_.metric.is_overhead()) {
            return finding;  // The change is not the overhead's, so it has no levels.
        }
        const auto level_after = [&](double rise) {
            return exp_with_knee(log_with_knee(typical.plain, knee) + rise, knee);
        };
        finding.before = typical.plain;
        finding.after = level_after(shift.rise());
        finding.left = level_after(rise_left);
        finding.is_from_zero = typical.plain < knee / 20;
        return finding;
    }

    [[nodiscard]] Finding judged(const Shift& shift, std::span<const Shift> later) const {
        Finding finding = finding_of(
            shift,
            std::min(shift.rise(), (later.empty() ? shift : later.back()).after - shift.before));
        finding.evidence = evidence_for(shift, finding);
        const auto undoes = [&](const Shift& each) {
            return each.rise() < 0 && each.after <= shift.before + slack_;
        };
        if (shift.rise() < 0) {
            finding.standing = Standing::improvement;
        } else if (std::ranges::any_of(later, undoes)) {
            finding.standing = Standing::fixed;
        } else if (series_.is_retired) {
            finding.standing = Standing::retired;
        } else if (const Acceptance* const acceptance = acceptance_of(shift, finding.weight)) {
            finding.standing = Standing::accepted;
            finding.reason = acceptance->reason;
        }
        return finding;
    }

    [[nodiscard]] std::string evidence_for(const Shift& shift, const Finding& finding) const {
        const InstructionCounts counts =
            instructions_around(changes_.member, shift.first, shift.last);
        if (counts.differ()) {
            return fmt::format("Its instructions went from {:.0f} to {:.0f}.", counts.before,
                               counts.after);
        }
        if (std::isfinite(counts.before + counts.after)) {
            return "Its instructions stayed the same, so look at layout, caches and the machine "
                   "too.";
        }
        for (const CommonChange& change : cohort_.changes()) {
            const std::size_t night = cohort_.nights()[change.excursion.begin()];
            if (!change.is_machine && series_.metric.kind != Metric::Kind::count &&
                night >= finding.possible[0] && night <= finding.possible[1]) {
                return change.evidence;
            }
        }
        return {};
    }

    /// Later runs can move a change by a night or two, and drift by more. An acceptance holds
    /// through that, but not if the change has grown. Accepting a change in time also accepts the
    /// change in instructions.
    [[nodiscard]] const Acceptance* acceptance_of(const Shift& shift, double weight) const {
        const auto date_of = [&](std::size_t index) {
            return history_.nights[samples_[std::min(index, samples_.size() - 1)].night].date;
        };
        const std::size_t nights = 2 + (shift.last - shift.first) / 2;
        const bool counts_instructions =
            series_.metric.name == counter::instructions_per_range.name;
        const auto covers = [&](const Acceptance& acceptance) {
            const bool is_large_enough =
                shift.rise() <= std::log1p(acceptance.change / weight) + slack_;
            const bool is_minor =
                acceptance.covers_minor_changes &&
                (counts_instructions || std::expm1(shift.rise()) * weight <= threshold_);
            return (acceptance.name == series_.name
                        ? is_large_enough
                        : is_minor ||
                              (counts_instructions && acceptance.name == series_.benchmark)) &&
                   acceptance.date >=
                       date_of(
                           std::min(shift.earliest, shift.first - std::min(shift.first, nights))) &&
                   acceptance.date <= date_of(std::max(shift.latest, shift.last + 2));
        };
        const auto found = std::ranges::find_if(history_.acceptances, covers);
        return found != history_.acceptances.end() ? &*found : nullptr;
    }

    const History& history_;
    const Cohort& cohort_;
    const LineChanges& changes_;
    const Series& series_;
    std::span<const NightValue> samples_;
    double threshold_;
    double slack_;
};

void add_machine_findings(const Cohort& cohort, std::size_t machine,
                          std::vector<Finding>& findings) {
    const std::vector<std::size_t>& nights = cohort.nights();
    for (const auto& [excursion, is_machine, evidence] : cohort.changes()) {
        if (is_machine) {
            const std::size_t first = excursion.begin();
            const std::size_t last = excursion.came_back() ? excursion.end() - 1 : first;
            const double rise = excursion.moves.front().size;
            findings.push_back({.series = nullptr,
                                .line = nullptr,
                                .machine = machine,
                                .nights = {nights[first - 1], nights[first], nights[last]},
                                .rise = rise,
                                .rise_left = excursion.came_back() ? 0 : rise,
                                .standing = Standing::machine,
                                .evidence = evidence});
        }
    }
}

/// Each machine sees only some nights. Where two saw one step, it lies among the commits that both
/// suspect.
void narrow_across_machines(std::span<Finding> of_series) {
    const auto is_step = [](const Finding& finding) {
        return !finding.is_drift() && finding.standing != Standing::unstable;
    };
    for (Finding& a : of_series) {
        for (const Finding& b : of_series) {
            if (is_step(a) && is_step(b) && a.line != b.line && (a.rise > 0) == (b.rise > 0) &&
                a.nights.last_good < b.nights.first && b.nights.last_good < a.nights.first) {
                const std::size_t first = std::min(a.nights.first, b.nights.first);
                a.nights = {std::max(a.nights.last_good, b.nights.last_good), first, first};
            }
        }
    }
}

/// A machine that has not come back cannot show the fix, but another can.
void close_from_other_machines(std::span<Finding> of_series) {
    for (Finding& finding : of_series) {
        const auto shows_fix = [&](const Finding& other) {
            return other.line != finding.line &&
                   other.nights.first > finding.line->samples.back().night &&
                   other.rise < -0.75 * finding.rise;
        };
        if (finding.standing == Standing::open && std::ranges::any_of(of_series, shows_fix)) {
            finding.standing = Standing::fixed;
        }
    }
}

void weigh_across_machines(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, {}, &Finding::series);
    for (auto first = findings.begin(); first != findings.end();) {
        const auto end = std::ranges::upper_bound(findings, first->series, {}, &Finding::series);
        if (first->series != nullptr) {
            date_drifts_across_machines({first, end});
            narrow_across_machines({first, end});
            close_from_other_machines({first, end});
        }
        first = end;
    }
}

}  // namespace

std::vector<Finding> find_changes(const History& history, double threshold,
                                  std::vector<std::string>& warnings) {
    std::map<std::pair<std::size_t, std::size_t>, std::vector<Member>> by_program_and_machine;
    for (const Series& series : history.series) {
        for (const Line& line : series.lines) {
            by_program_and_machine[{series.program, line.machine}].push_back({&series, &line});
        }
    }
    std::vector<const Series*> high;
    std::vector<Finding> findings;
    for (const auto& [key, members] : by_program_and_machine) {
        const auto [program, machine] = key;
        const Cohort cohort{members, std::log1p(threshold)};
        add_machine_findings(cohort, machine, findings);
        std::map<std::pair<std::string, bool>, std::vector<Member>> by_metric;
        for (const Member& member : members) {
            by_metric[{member.series->metric.name, member.series->is_over_floor}].push_back(member);
        }
        for (const auto& [metric, alike] : by_metric) {
            for (const LineChanges& changes :
                 find_line_changes(alike, cohort, {threshold, history.series.size()})) {
                LineJudge{history, cohort, changes, threshold}.add_findings(findings);
                const auto& [series, line] = changes.member;
                if (changes.ends_high && !changes.flips &&
                    series->metric.kind != Metric::Kind::tail &&
                    line->samples.back().night == history.newest_nights[program]) {
                    high.push_back(series);
                }
            }
        }
    }
    weigh_across_machines(findings);
    if (!high.empty()) {
        warnings.push_back(
            fmt::format("the newest night is far above the usual in {} series, such as {}. That "
                        "counts if it lasts three nights.",
                        high.size(), high.front()->name));
    }
    return findings;
}

}  // namespace tare::harness
