#include "harness/compare/budgets.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "harness/runs/json_document.hpp"
#include "harness/runs/metric.hpp"
#include "harness/runs/text_file.hpp"

namespace tare::harness {
namespace {

Budget budget_from(const Json& given) {
    Budget budget{text_at(given, "name"), text_at(given, "counter"), number_at(given, "max")};
    if (std::isnan(budget.max)) {
        throw std::runtime_error{"\"max\" is not a number"};
    }
    return budget;
}

CheckedBudget check(Budget budget, const Benchmark& benchmark) {
    const auto values_of = [&](const std::string& counter) {
        return read_metric({counter, Metric::Kind::count}, benchmark);
    };
    std::vector<double> values;
    for (const Reading& reading : values_of(budget.counter)) {
        values.push_back(reading.plain);
    }
    budget.name = benchmark.name;
    if (values.empty()) {
        // A misspelt counter must not pass for ever.
        const bool is_known = budget.counter.ends_with("_time") ||
                              benchmark.first().counters.contains(budget.counter);
        return {budget, no_figure, !is_known && benchmark.trouble() == nullptr};
    }
    const Uncertain value = uncertain_trimmed_mean(values);
    double least = value.value - reach(value, false_alarm_rate);
    if (values.size() < 5) {  // Too few for an interval, so each must be over.
        least = std::ranges::min(values);
        if (budget.counter == "floor_ratio") {
            least = std::fmin(least, median_plain(values_of("overhead_lo_ns")) /
                                         median_plain(values_of("floor_ns")));
        }
    }
    return {budget, value.value, least > budget.max};
}

}  // namespace

std::vector<Budget> read_budgets(const std::filesystem::path& path) {
    return at_place(path, [&] {
        const Json file =
            parse_own_json(read_text_file(path), "tare_budgets", budgets_format_version);
        std::vector<Budget> budgets;
        for (const Json& given : list_at(file, "budgets")) {
            budgets.push_back(at_place(fmt::format("budget {}", budgets.size() + 1),
                                       [&] { return budget_from(given); }));
        }
        return budgets;
    });
}

std::vector<CheckedBudget> check_budgets(const std::vector<Budget>& budgets,
                                         const std::vector<Results>& processes) {
    const std::vector<Benchmark> benchmarks = benchmarks_of(processes);
    std::vector<CheckedBudget> checked;
    for (const Budget& budget : budgets) {
        const std::size_t before = checked.size();
        for (const Benchmark& benchmark : benchmarks) {
            if (benchmark.name == budget.name || benchmark.name.starts_with(budget.name + '/')) {
                checked.push_back(check(budget, benchmark));
            }
        }
        if (checked.size() == before) {
            checked.push_back({budget});
        }
    }
    return checked;
}

}  // namespace tare::harness
