// Usage: agreement copies|clocks RUN...
// How well saved runs of known_copies agree with the truth, or runs of bench_profiler's clocks with
// each other, as a Markdown table with a row for each scenario.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/judgement.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/judge/ties.hpp"
#include "profiler/base/exit_status.hpp"
#include "profiler/render/format.hpp"

namespace tare::harness {
namespace {

/// One scenario's table in each run.
using Tables = std::vector<const Group*>;

const Estimate& overhead_of(const Group& group, const std::string& variant) {
    const MarkedRow* const marked = group.find(variant);
    if (marked == nullptr || !marked->row->is_measured()) {
        throw std::runtime_error{fmt::format("a run lacks {} on {}", variant, group.scenario)};
    }
    return marked->row->overhead;
}

std::string out_of(std::ptrdiff_t count, std::size_t all) {
    return fmt::format("{} of {}", count, all);
}

TableRow copies_line(const Tables& tables) {
    std::ptrdiff_t close = 0;
    std::ptrdiff_t different = 0;
    std::ptrdiff_t slower = 0;
    std::vector<double> dearer_ratios;
    for (const Group* group : tables) {
        const Estimate& first = overhead_of(*group, "first");
        const Estimate& second = overhead_of(*group, "second");
        const Estimate& dearer = overhead_of(*group, "dearer");
        close += std::abs(second.value / first.value - 1) <= 0.1 ? 1 : 0;
        different += are_tied(first, second) ? 0 : 1;
        slower += dearer.low > first.high ? 1 : 0;
        dearer_ratios.push_back(dearer.value / first.value);
    }
    return {{tables.front()->scenario, out_of(close, tables.size()),
             out_of(different, tables.size()), out_of(slower, tables.size()),
             format_change(median(dearer_ratios) - 1)}};
}

struct Coverage {
    std::ptrdiff_t covered = 0;
    std::size_t intervals = 0;

    /// One figure's interval from each run.
    void add(const std::vector<Estimate>& estimates) {
        std::vector<double> values(estimates.size());
        std::ranges::transform(estimates, values.begin(), &Estimate::value);
        const double middle = median(values);
        covered += std::ranges::count_if(estimates, [&](const Estimate& estimate) {
            return are_tied(estimate, {middle, middle, middle});
        });
        intervals += estimates.size();
    }
};

/// Whether one run has `a` under `b` and another has it over, with no tie in either.
bool contradict(const Tables& tables, const std::string& a, const std::string& b) {
    std::set<bool> orders;
    for (const Group* group : tables) {
        if (!are_tied(overhead_of(*group, a), overhead_of(*group, b))) {
            orders.insert(overhead_of(*group, a).value < overhead_of(*group, b).value);
        }
    }
    return orders.size() > 1;
}

TableRow clocks_line(const Tables& tables) {
    const std::string reference = "clock_gettime";
    std::vector<std::string> contradictions;
    std::size_t pairs = 0;
    Coverage of_floor;
    Coverage of_reference;
    const std::vector<MarkedRow>& rows = tables.front()->rows;
    for (auto marked = rows.begin(); marked != rows.end(); ++marked) {
        const std::string& variant = marked->row->variant;
        for (auto other = rows.begin(); other != marked; ++other, ++pairs) {
            if (contradict(tables, variant, other->row->variant)) {
                contradictions.push_back(fmt::format(" ({}, {})", other->row->variant, variant));
            }
        }
        std::vector<Estimate> over_floor;
        std::vector<Estimate> over_reference;
        for (const Group* group : tables) {
            const Estimate& own = overhead_of(*group, variant);
            const Estimate& other = overhead_of(*group, reference);
            over_floor.push_back(
                floor_ratio_interval(own, group->find(variant)->row->counters, group->floor_ns));
            // As tare compare RUN --against states it.
            over_reference.push_back({own.value / other.value - 1,
                                      (own.low - other.high) / other.value,
                                      (own.high - other.low) / other.value});
        }
        of_floor.add(over_floor);
        if (variant != reference) {
            of_reference.add(over_reference);
        }
    }
    return {{tables.front()->scenario,
             fmt::format("{} of {}{}", contradictions.size(), pairs, fmt::join(contradictions, "")),
             out_of(of_floor.covered, of_floor.intervals),
             out_of(of_reference.covered, of_reference.intervals)}};
}

Table table_of(bool of_copies, const std::vector<Run>& runs) {
    Table table{"", {{"Scenario"}}};
    const std::vector headings =
        of_copies ? std::vector{"Copies within 10%", "Copies called different",
                                "The third called slower", "Its median excess"}
                  : std::vector{"Pairs that contradict", "Intervals that cover ×floor",
                                "Intervals that cover the ratio to clock_gettime"};
    for (const char* heading : headings) {
        table.columns.push_back({.heading = heading, .goes_right = true});
    }
    std::vector<FamilyTables> families;
    families.reserve(runs.size());
    for (const Run& run : runs) {
        families.push_back(judge(run).families.back());
    }
    for (std::size_t scenario = 0; scenario < families.front().groups.size(); ++scenario) {
        Tables tables;
        for (const FamilyTables& family : families) {
            tables.push_back(&family.groups.at(scenario));
        }
        table.rows.push_back(of_copies ? copies_line(tables) : clocks_line(tables));
    }
    return table;
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    using namespace tare;
    using namespace tare::harness;
    try {
        const std::string_view kind = argc > 2 ? argv[1] : "";
        if (kind != "copies" && kind != "clocks") {
            throw std::runtime_error{"usage: agreement copies|clocks RUN..."};
        }
        std::vector<Run> runs;
        for (int index = 2; index < argc; ++index) {
            runs.push_back(read_run(argv[index]));
        }
        std::cout << render_markdown({{}, {table_of(kind == "copies", runs)}, {}, {}});
    } catch (const std::exception& error) {
        std::cerr << "agreement: " << printable(error.what()) << '\n';
        return exit_bad_input;
    }
}
