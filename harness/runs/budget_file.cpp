#include "harness/runs/budget_file.hpp"

#include <cmath>

#include <fmt/format.h>

#include "harness/runs/context.hpp"
#include "harness/runs/counters.hpp"
#include "harness/runs/json_document.hpp"
#include "harness/runs/text_file.hpp"

namespace tare::harness {
namespace {

constexpr int budgets_format_version = 2;
constexpr const char* budgets_key = "tare_budgets";

Budget budget_from(const Json& given, double version) {
    Budget budget{
        text_at(given, "name"), text_at(given, "counter"), number_at(given, "max"),
        given.contains(context_key::cpu_model) ? text_at(given, context_key::cpu_model) : ""};
    if (std::isnan(budget.max)) {
        throw std::runtime_error{"\"max\" is not a number"};
    }
    // In format 1, a budget on time names no CPU, and so is checked on every one.
    if (version > 1 && is_time(budget.counter) && budget.cpu_model.empty()) {
        throw std::runtime_error{fmt::format(
            "{} is a time, which holds on one CPU only. Give the \"cpu_model\" that a run names",
            budget.counter)};
    }
    return budget;
}

}  // namespace

std::vector<Budget> read_budgets(const std::filesystem::path& path) {
    return at_place(path, [&] {
        const Json file = parse_own_json(read_text_file(path), budgets_key, budgets_format_version);
        std::vector<Budget> budgets;
        for (const Json& given : list_at(file, "budgets")) {
            budgets.push_back(at_place(fmt::format("budget {}", budgets.size() + 1), [&] {
                return budget_from(given, number_at(file, budgets_key));
            }));
        }
        return budgets;
    });
}

}  // namespace tare::harness
