#include "harness/runner/selection.hpp"

#include <algorithm>
#include <optional>
#include <regex>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/runs/run.hpp"

namespace tare::harness {
namespace {

std::regex compile(const std::string& pattern) {
    try {
        return std::regex{pattern, std::regex::extended};
    } catch (const std::regex_error& error) {
        throw std::runtime_error{fmt::format(
            "--benchmark_filter: \"{}\" is not a regular expression: {}", pattern, error.what())};
    }
}

/// Where `pattern` first matches a row's name.
struct NameMatch {
    std::ptrdiff_t position;
    /// The name from there to its end.
    std::string rest;
};

/// Tries the name that Google Benchmark gives the row, and the shorter one that our tables show.
std::optional<NameMatch> match_name(const RowSpec& row, const std::regex& pattern) {
    for (const std::string& name : {row.name().append(name_suffix), row.name()}) {
        if (std::smatch match; std::regex_search(name, match, pattern)) {
            return NameMatch{match.position(), {match[0].first, name.end()}};
        }
    }
    return std::nullopt;
}

std::string why_nothing(const Selection& selection, const std::string& filter) {
    if (selection.unavailable.empty()) {
        return fmt::format(
            "--benchmark_filter={} matches no row. --benchmark_list_tests lists them.", filter);
    }
    const RowSpec& row = selection.unavailable.front();
    return fmt::format("--benchmark_filter={} matches only rows that cannot run here. {}: {}",
                       filter, row.name(), row.unavailable());
}

std::vector<const Family*> incidental_families(const std::vector<RowSpec>& rows,
                                               const std::regex& pattern) {
    std::set<const Family*> asked_for;
    std::vector<std::pair<const Family*, std::string>> from_match_on;
    for (const RowSpec& row : rows) {
        const NameMatch match = match_name(row, pattern).value_or(NameMatch{});
        if (match.position < std::ssize(row.family->name)) {
            asked_for.insert(row.family);
        }
        from_match_on.emplace_back(row.family, match.rest);
    }
    std::set<const Family*> wanted = asked_for;
    for (const auto& [family, text] : from_match_on) {
        const std::string_view matched = text;
        if (std::ranges::none_of(
                asked_for, [&](const Family* asked) { return matched.starts_with(asked->name); })) {
            wanted.insert(family);
        }
    }
    std::vector<const Family*> incidental;
    for (const RowSpec& row : rows) {
        if (wanted.insert(row.family).second) {
            incidental.push_back(row.family);
        }
    }
    return incidental;
}

}  // namespace

Selection select_rows(const std::vector<Family>& families, const std::string& filter) {
    const bool negated = filter.starts_with('-');
    const std::regex pattern =
        compile(filter.empty() || filter == "all" ? "." : filter.substr(negated ? 1 : 0));
    Selection selection;
    for (const Family& family : families) {
        for (const Scenario& scenario : family.scenarios) {
            for (const Variant& variant : family.variants) {
                const RowSpec row{&family, &variant, &scenario};
                if (match_name(row, pattern).has_value() != negated) {
                    (row.unavailable().empty() ? selection.runnable : selection.unavailable)
                        .push_back(row);
                }
            }
        }
    }
    if (selection.runnable.empty()) {
        throw std::runtime_error{why_nothing(selection, filter)};
    }
    if (!negated) {
        selection.incidental = incidental_families(selection.runnable, pattern);
    }
    return selection;
}

}  // namespace tare::harness
