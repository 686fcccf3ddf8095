#include <cmath>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/peers/job.hpp"
#include "harness/peers/standings.hpp"
#include "profiler/base/json_text.hpp"

namespace tare::harness {
namespace {

constexpr const char* settings_prefix = "settings/";
constexpr Counter is_counted{"is_counted"};

/// Calls `visit` with the name of each counter, and the member of `row` that it holds.
void for_each_figure(auto& row, auto visit) {
    for (const auto& [name, unit, estimate] :
         {std::tuple{"all", "ns", &row.all},
          {"deep_wide", "ns", &row.deep_wide},
          {"p99999", "ns", &row.p99999_ns},
          {"share", "pct", &row.share_pct},
          {"one_core_share", "pct", &row.one_core_share_pct}}) {
        visit(fmt::format("{}_{}", name, unit), estimate->value);
        visit(fmt::format("{}_lo_{}", name, unit), estimate->low);
        visit(fmt::format("{}_hi_{}", name, unit), estimate->high);
    }
    for (const auto& [name, figure] : {std::pair{"thread_ns", &row.thread_ns},
                                       {"elsewhere_ns", &row.elsewhere_ns},
                                       {counter::range_p999_ns.name, &row.p999_ns},
                                       {counter::ranges.name, &row.ranges},
                                       {counter::peak_bytes.name, &row.peak_bytes},
                                       {counter::bytes_per_range.name, &row.bytes_per_range},
                                       {counter::wrong_on_short_pct.name, &row.on_short.percent},
                                       {"short_truth_error_pct", &row.on_short.truth_error_pct},
                                       {counter::wrong_on_memory_pct.name, &row.on_memory.percent},
                                       {"memory_truth_error_pct", &row.on_memory.truth_error_pct},
                                       {counter::first_range_ns.name, &row.first_range_ns},
                                       {"off_ns", &row.off_ns},
                                       {"shapes_ns", &row.shapes_ns},
                                       {figure::save_ns, &row.save_ns},
                                       {figure::save_bytes, &row.save_bytes},
                                       {"thread_share_pct", &row.thread_share_pct},
                                       {"samples_per_second", &row.samples_per_second}}) {
        visit(name, *figure);
    }
}

}  // namespace

std::string format_standings(const Standings& standings, const Context& machine) {
    using detail::json_string;
    Context context = machine;
    std::vector<std::string> rows;
    for (const LeaderboardRow& row : standings.rows) {
        context[settings_prefix + row.name] = row.description;
        std::string text = fmt::format(
            R"({{"name": {0}, "iterations": 1, "real_time": {1}, "cpu_time": {1}, "time_unit": "ns")",
            json_string(row.name), row.all.value);
        const auto add = [&](const std::string& name, double value) {
            text += std::isfinite(value) ? fmt::format(R"(, "{}": {})", name, value) : "";
        };
        for_each_figure(row, add);
        add(counter::floor_ns, standings.floor_ns);
        add(is_counted, row.is_counted ? 1 : 0);
        if (!row.problem.empty()) {
            text += R"(, "error_occurred": true, "error_message": )" + json_string(row.problem);
        }
        rows.push_back(text + '}');
    }
    std::vector<std::string> facts;
    for (const auto& [key, value] : context) {
        facts.push_back(json_string(key) + ": " + json_string(value));
    }
    return fmt::format("{{\"context\": {{\n{}}},\n\"benchmarks\": [\n{}]}}\n",
                       fmt::join(facts, ",\n"), fmt::join(rows, ",\n"));
}

Standings standings_in(const Results& saved) {
    Standings standings;
    for (const Entry& entry : saved.entries) {
        LeaderboardRow& row = standings.rows.emplace_back(LeaderboardRow{
            entry.name, fact_in(saved.context, settings_prefix + entry.name), entry.error});
        for_each_figure(row, [&](const std::string& name, double& value) {
            value = entry[Counter{name.c_str()}];
        });
        row.is_counted = entry[is_counted] > 0;
        standings.floor_ns = std::fmax(standings.floor_ns, entry[counter::floor_ns]);
    }
    return standings;
}

}  // namespace tare::harness
