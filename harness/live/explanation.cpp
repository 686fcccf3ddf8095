#include "harness/live/explanation.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/live/batch.hpp"

namespace tare::harness {
namespace {

/// No row starts after this, so that a verdict that is known still comes out.
constexpr std::chrono::minutes most_explaining{10};

/// One repetition of the benchmark, and the process that it is from.
std::pair<const Results&, const Entry&> sample_of(const std::vector<Results>& processes,
                                                  const std::string& benchmark) {
    for (const Results& process : processes) {
        const auto entry = std::ranges::find(process.entries, benchmark, &Entry::name);
        if (entry != process.entries.end()) {
            return {process, *entry};
        }
    }
    throw std::runtime_error{"it was not reported under that name"};
}

/// A row whose cost comes in bursts is counted over as much work as its first sustained run did.
FunctionCounts count_in(Program& program, const std::vector<Results>& brief,
                        const std::vector<Results>& sustained, const ComparedRow& row) {
    const bool has_bursts = row.sustained_runs > 0;
    const auto [process, entry] = sample_of(has_bursts ? sustained : brief, row.benchmark);
    return is_ours(process) ? count_per_range(program, entry)
                            : count_per_iteration(program, entry, has_bursts ? 40 : 5);
}

/// Each benchmark's first changed row. The slower ones come first, and then the larger changes.
std::vector<ComparedRow*> rows_to_explain(Comparison& comparison) {
    std::set<std::string> benchmarks;
    std::vector<ComparedRow*> rows;
    for (ComparedRow& row : comparison.rows) {
        if ((row.verdict == Verdict::slower || row.verdict == Verdict::faster) &&
            benchmarks.insert(row.benchmark).second) {
            rows.push_back(&row);
        }
    }
    std::ranges::stable_sort(rows, {}, [](const ComparedRow* row) {
        return std::pair{row->verdict, -std::abs(row->change.value_or(Change{}).share.value)};
    });
    return rows;
}

/// Counts a row's benchmark on the base side, which is 0, or on the new.
using CountSide = std::function<FunctionCounts(const ComparedRow& row, std::size_t side)>;

void explain_with(const CountSide& count, const ShowProgress& show, Comparison& comparison) {
    if (!has_valgrind()) {
        comparison.warnings.emplace_back(
            "--explain needs Valgrind, so no change is explained. Install it: on Debian and "
            "Ubuntu, apt-get install valgrind.");
        return;
    }
    const auto deadline = std::chrono::steady_clock::now() + most_explaining;
    for (ComparedRow* changed : rows_to_explain(comparison)) {
        ComparedRow& row = *changed;
        if (std::chrono::steady_clock::now() > deadline) {
            comparison.warnings.push_back(fmt::format(
                "explaining took over {} minutes, so the smaller changes are left out. Use "
                "--filter for those.",
                most_explaining.count()));
            return;
        }
        show("under Callgrind: " + row.benchmark);
        try {
            const FunctionCounts before = count(row, 0);
            const FunctionCounts after = count(row, 1);
            row.base_instructions = before.total;
            row.next_instructions = after.total;
            row.counted_unit = after.unit;
            row.functions = changed_functions(before, after);
            if (row.functions->empty() && is_time(row.metric) && row.sustained_runs == 0) {
                row.note =
                    "the time changed and the instructions did not, which points to memory, code "
                    "layout or the machine";
                row.note += row.usage.empty() ? "" : ", or to the kernel or waiting";
            }
        } catch (const std::runtime_error& error) {
            comparison.warnings.push_back(
                fmt::format("{} is not explained: {}.", row.benchmark, error.what()));
        }
    }
}

}  // namespace

std::vector<FunctionChange> changed_functions(const FunctionCounts& base,
                                              const FunctionCounts& next) {
    constexpr std::size_t most_functions = 20;
    std::map<std::string, FunctionChange> by_name;
    for (const auto& [name, instructions] : base.functions) {
        by_name[name].base_instructions = instructions;
    }
    for (const auto& [name, instructions] : next.functions) {
        by_name[name].next_instructions = instructions;
    }
    const auto changed_by = [&](double least) {
        std::vector<FunctionChange> found;
        for (const auto& [name, change] : by_name) {
            if (std::abs(change.added()) >= std::max(0.5, least)) {
                found.emplace_back(change).name = name;
            }
        }
        return found;
    };
    // An allocator takes other paths from run to run, and starting the timer is counted once.
    const double noise = 0.002 * std::abs(base.total);
    std::vector<FunctionChange> changes = changed_by(noise);
    // But small changes in many functions may add up to a large one.
    if (changes.empty() && std::abs(next.total - base.total) > 2 * noise) {
        changes = changed_by(0);
    }
    std::ranges::stable_sort(changes, std::greater{},
                             [](const FunctionChange& change) { return std::abs(change.added()); });
    changes.resize(std::min(changes.size(), most_functions));
    return changes;
}

void explain_changes(const std::string& base, const std::string& next, const LiveOptions& options,
                     const Sides& sides, const ShowProgress& show, Comparison& comparison) {
    Programs programs{Program{base, options.arguments}, Program{next, options.arguments}};
    const auto count = [&](const ComparedRow& row, std::size_t side) {
        return side == 0 ? count_in(programs[0], sides.base, sides.sustained_base, row)
                         : count_in(programs[1], sides.next, sides.sustained_next, row);
    };
    explain_with(count, show, comparison);
}

void explain_change(const CommandPair& pair, const ShowProgress& show, Comparison& comparison) {
    const auto count = [&](const ComparedRow& /*row*/, std::size_t side) {
        return count_per_run(pair.lines.at(side));
    };
    explain_with(count, show, comparison);
}

}  // namespace tare::harness
