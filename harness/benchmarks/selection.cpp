#include "harness/benchmarks/selection.hpp"

#include <regex>
#include <stdexcept>

#include <fmt/format.h>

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

std::string why_nothing(const Selection& selection, const std::string& filter) {
    if (selection.unavailable.empty()) {
        return fmt::format(
            "--benchmark_filter={} matches no row. --benchmark_list_tests lists them.", filter);
    }
    const RowSpec& row = selection.unavailable.front();
    return fmt::format("--benchmark_filter={} matches only rows that cannot run here. {}: {}",
                       filter, row.name(), row.unavailable());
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
                if (std::regex_search(row.name() + "/manual_time", pattern) != negated) {
                    (row.unavailable().empty() ? selection.runnable : selection.unavailable)
                        .push_back(row);
                }
            }
        }
    }
    if (selection.runnable.empty()) {
        throw std::runtime_error{why_nothing(selection, filter)};
    }
    return selection;
}

}  // namespace tare::harness
