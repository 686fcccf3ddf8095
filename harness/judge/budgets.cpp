#include "harness/judge/budgets.hpp"

#include <algorithm>
#include <cmath>

#include "harness/judge/metric.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/judge/ties.hpp"
#include "harness/runs/platform.hpp"
#include "harness/stats/verdict.hpp"

namespace tare::harness {
namespace {

CheckedBudget check(Budget budget, const Row& row) {
    budget.name = row.name;
    std::vector<Uncertain> values;
    double least = no_figure;
    for (const Reading& reading : read_metric({budget.counter, Metric::Kind::count}, row)) {
        values.push_back({reading.plain});
        least = std::fmin(least, reading.plain);
    }
    if (values.empty()) {
        return {
            budget, no_figure, false,
            row.is_measured() ? "the run has no " + budget.counter : "the row was not measured"};
    }
    const Uncertain value = pool_processes(values);
    constexpr std::size_t least_for_interval = 5;
    if (values.size() >= least_for_interval) {
        least = value.value - half_width(value, false_alarm_rate);
    }
    if (budget.counter == counter::floor_ratio.name) {
        // However many processes there were, all may have met the same neighbour.
        least = std::fmin(
            least, floor_ratio_interval(row.overhead, row.counters, row[counter::floor_ns]).low);
    }
    return {budget, value.value, least > budget.max};
}

/// Empty if it can be checked on this run.
std::string why_skipped(const Budget& budget, const std::string& machine, bool is_distrusted) {
    if (!budget.cpu_model.empty() && budget.cpu_model != machine) {
        return "it holds only on " + budget.cpu_model;
    }
    return is_distrusted && is_time(budget.counter) ? "a self-check of the run failed" : "";
}

}  // namespace

std::vector<CheckedBudget> check_budgets(const std::vector<Budget>& budgets,
                                         const std::vector<Results>& processes) {
    const std::vector<Row> rows = budgets.empty() ? std::vector<Row>{} : pool_rows(processes);
    const bool is_distrusted = !why_distrusted(processes, rows).empty();
    std::string machine;
    for (const Results& process : processes) {
        machine = machine.empty() ? machine_of(process.context) : machine;
    }
    std::vector<CheckedBudget> checked;
    for (const Budget& budget : budgets) {
        std::vector<CheckedBudget> each;
        for (const Row& row : rows) {
            if (row.name == budget.name || row.name.starts_with(budget.name + '/')) {
                each.push_back(check(budget, row));
            }
        }
        std::string skipped =
            each.empty() ? "the run has no such row" : why_skipped(budget, machine, is_distrusted);
        if (skipped.empty() && std::ranges::count(each, each.front().skipped,
                                                  &CheckedBudget::skipped) == std::ssize(each)) {
            skipped = each.front().skipped;
        }
        if (skipped.empty()) {
            checked.insert(checked.end(), each.begin(), each.end());
        } else {
            checked.push_back({budget, no_figure, false, skipped});
        }
    }
    return checked;
}

}  // namespace tare::harness
