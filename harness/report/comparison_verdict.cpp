#include "harness/report/comparison_verdict.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/report/change_fields.hpp"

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

/// From the least to the most that the unchanged rows of that kind could see. Empty if there are
/// none.
std::string could_see(const Comparison& comparison, Metric::Kind kind) {
    double least = no_figure;
    double most = no_figure;
    for (const ComparedRow& row : comparison.rows) {
        if (row.change && row.kind == kind && row.verdict > Verdict::not_comparable) {
            least = std::fmin(least, row.change->detectable);
            most = std::fmax(most, row.change->detectable);
        }
    }
    if (std::isnan(most)) {
        return "";
    }
    if (std::isinf(most)) {
        return "any slowdown";
    }
    return format_share(least) == format_share(most)
               ? format_share(most)
               : format_share(least) + " to " + format_share(most);
}

}  // namespace

std::string verdict_line(const Comparison& comparison, std::size_t broken_budgets, bool is_strict) {
    return fmt::format("{}: {}.", finding_of(comparison, broken_budgets, is_strict),
                       verdict_counts(comparison, broken_budgets));
}

std::string what_could_be_missed(const Comparison& comparison) {
    std::vector<std::string> missed;
    if (std::string times = could_see(comparison, Metric::Kind::time); !times.empty()) {
        missed.push_back(std::move(times));
    }
    if (const std::string tails = could_see(comparison, Metric::Kind::tail); !tails.empty()) {
        missed.push_back(tails + " in p99");
    }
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
