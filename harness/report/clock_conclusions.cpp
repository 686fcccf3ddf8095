#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/report/family_tables.hpp"
#include "profiler/render/quantity.hpp"
#include "profiler/render/table.hpp"

namespace tare::harness {
namespace {

struct ScoredClock {
    const Row* row;  ///< On the featured scenario.
    const ClockFacts* facts;
    double mean_cost_ns;  ///< Over the scenarios.
};

/// Cheapest first, over all the scenarios.
std::vector<ScoredClock> scored_clocks(const FamilyTables& family, const Group& featured) {
    std::map<std::string, std::pair<double, int>> costs;
    for (const Group& group : family.groups) {
        for (const Row* row : family.contenders(group)) {
            costs[row->variant].first += row->overhead.value;
            ++costs[row->variant].second;
        }
    }
    std::vector<ScoredClock> clocks;
    for (const Row* row : family.contenders(featured)) {
        if (const auto found = family.clocks.find(row->variant);
            found != family.clocks.end() && !found->second.workloads.empty()) {
            const auto [sum_ns, scenarios] = costs[row->variant];
            clocks.push_back({row, &found->second, sum_ns / scenarios});
        }
    }
    std::ranges::stable_sort(clocks, {}, &ScoredClock::mean_cost_ns);
    return clocks;
}

/// Such as "62.0% on memory, 31.0% on fanout".
std::string errors_of(const ClockFacts& clock) {
    std::vector<std::string> errors;
    for (const auto& [workload, percent] : clock.workloads) {
        if (errors.empty() || percent > ClockFacts::most_right_pct) {
            errors.push_back(fmt::format("{:.1f}% on {}", percent, workload));
        }
    }
    return fmt::format("{}", fmt::join(errors, ", "));
}

std::string cost_of(const Row& row) {
    return fmt::format("{} ns a range on {}", format_figure(row.overhead.value), row.scenario);
}

}  // namespace

std::string worst_workload_of(const ClockFacts& clock) {
    if (clock.workloads.empty()) {
        return clock.misattributed_pct > 0 ? "short" : "";
    }
    return clock.workloads.front().first;
}

std::vector<std::string> clock_recommendation(const FamilyTables& family, const Group& featured) {
    const std::vector<ScoredClock> clocks = scored_clocks(family, featured);
    if (clocks.empty()) {
        return {};
    }
    // An option is a way to get one of the other clocks, and no clock of its own.
    const auto best = std::ranges::min_element(clocks, {}, [](const ScoredClock& clock) {
        const bool is_right = clock.facts->is_right();
        return std::pair{is_right ? 0 : clock.facts->misattributed_pct,
                         clock.row->variant.starts_with("option_")};
    });
    const std::string& name = best->row->variant;
    std::vector<std::string> sentences{
        best->facts->is_right() ? fmt::format("{} is the cheapest clock that is right: it adds {}, "
                                              "and misattributes at worst {}.",
                                              name, cost_of(*best->row), errors_of(*best->facts))
                                : fmt::format("No clock here is right to within {}%. The closest, "
                                              "{}, adds {}, and misattributes {}.",
                                              ClockFacts::most_right_pct, name, cost_of(*best->row),
                                              errors_of(*best->facts))};
    for (auto cheaper = clocks.begin(); cheaper != best; ++cheaper) {
        if (!cheaper->facts->is_right()) {
            sentences.push_back(fmt::format("{} is cheaper, at {}, but wrong: it misattributes {}.",
                                            cheaper->row->variant, cost_of(*cheaper->row),
                                            errors_of(*cheaper->facts)));
        }
    }
    return sentences;
}

std::vector<std::string> coarse_clock_notes(const FamilyTables& family) {
    std::vector<std::string> sentences;
    for (const auto& [variant, clock] : family.clocks) {
        if (!clock.times_short_ranges()) {
            const std::string step =
                std::isfinite(clock.step_ns)
                    ? "ticks only every " +
                          unit_for(counter::clock_step_ns, clock.step_ns).format(clock.step_ns)
                    : "was not seen to tick";
            sentences.push_back(fmt::format(
                "{} cannot time short ranges, and is not ranked: it {}.", variant, step));
        }
    }
    return sentences;
}

}  // namespace tare::harness
