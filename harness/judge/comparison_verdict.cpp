#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/change_fields.hpp"
#include "harness/judge/reports.hpp"
#include "profiler/render/quantity.hpp"

namespace tare::harness {
namespace {

const char* finding_of(const Comparison& comparison, std::size_t broken_budgets, bool is_strict) {
    const auto has = [&](Verdict verdict) {
        return std::ranges::count(comparison.rows, verdict, &ComparedRow::verdict) > 0;
    };
    if (broken_budgets > 0 || has(Verdict::slower)) {
        return "Regression";
    }
    if (has(Verdict::failed)) {
        return "Failure";
    }
    if (comparison.is_distrusted) {
        return "A self-check failed, so no time was judged";
    }
    if (std::ranges::none_of(comparison.rows, &ComparedRow::is_judged)) {
        return "Nothing could be compared";
    }
    return is_strict && std::ranges::any_of(comparison.rows, &ComparedRow::is_unchecked)
               ? "Incomplete, which fails --strict"
               : "No regression found";
}

std::string verdict_counts(const Comparison& comparison, std::size_t broken_budgets) {
    std::map<Verdict, std::size_t> counts;
    for (const ComparedRow& row : comparison.rows) {
        ++counts[row.verdict];
    }
    std::vector<std::string> parts;
    if (broken_budgets > 0) {
        parts.push_back(fmt::format("{} over budget", broken_budgets));
    }
    for (const auto& [verdict, count] : counts) {
        parts.push_back(
            fmt::format("{} {}", count,
                        verdict == Verdict::not_comparable ? "not comparable" : name_of(verdict)));
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

/// The range of one figure among the rows of that kind that were not called changed. Empty if none
/// of them has the figure.
std::string range_of(const Comparison& comparison, Metric::Kind kind,
                     const std::function<double(const ComparedRow&)>& figure,
                     std::string (*format)(double)) {
    double least = no_figure;
    double most = no_figure;
    for (const ComparedRow& row : comparison.rows) {
        if (row.change && row.kind == kind && row.verdict > Verdict::not_comparable &&
            figure(row) > 0) {
            least = std::fmin(least, figure(row));
            most = std::fmax(most, figure(row));
        }
    }
    if (std::isnan(most)) {
        return "";
    }
    if (std::isinf(most)) {
        return "any slowdown";
    }
    return format(least) == format(most) ? format(most) : format(least) + " to " + format(most);
}

std::string could_see(const Comparison& comparison, Metric::Kind kind) {
    return range_of(
        comparison, kind,
        [](const ComparedRow& row) { return row.change ? row.change->detectable : no_figure; },
        format_share);
}

}  // namespace

std::string verdict_line(const Comparison& comparison, std::size_t broken_budgets, bool is_strict) {
    return fmt::format("{}: {}.", finding_of(comparison, broken_budgets, is_strict),
                       verdict_counts(comparison, broken_budgets));
}

std::string what_could_be_missed(const Comparison& comparison) {
    std::vector<std::string> missed;
    const auto add = [&](const char* before, const std::string& range, const char* after) {
        if (!range.empty()) {
            missed.push_back(before + range + after);
        }
    };
    using enum Metric::Kind;
    add("", could_see(comparison, time), "");
    add("", could_see(comparison, tail), " in p99");
    add("", range_of(comparison, time, &ComparedRow::detectable_in_bursts, format_share),
        " in bursts");
    add("any cost that comes less than once in ",
        range_of(comparison, time, &ComparedRow::longest_gap_ns, format_duration), "");
    if (const auto unchecked = std::ranges::count_if(comparison.rows, &ComparedRow::is_unchecked);
        unchecked > 0) {
        missed.push_back(fmt::format("anything in the {} row{} not compared", unchecked,
                                     unchecked > 1 ? "s" : ""));
    }
    return missed.empty() ? "" : fmt::format("Could have missed {}.", fmt::join(missed, "; "));
}

std::string why_nothing_compared(const Comparison& comparison) {
    const auto noted = std::ranges::find_if(
        comparison.rows, [](const ComparedRow& row) { return !row.note.empty(); });
    return noted != comparison.rows.end() ? fmt::format("{}: {}", noted->name, noted->note)
                                          : "The two sides have no benchmark in common.";
}

}  // namespace tare::harness
