#include <algorithm>
#include <stdexcept>

#include "harness/cli/commands.hpp"
#include "harness/judge/command_runs.hpp"
#include "harness/judge/judgement.hpp"
#include "harness/judge/metric.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/judge/reports.hpp"
#include "harness/live/explanation.hpp"
#include "harness/runs/results.hpp"
#include "harness/runs/text_file.hpp"
#include "profiler/render/status_line.hpp"

namespace tare::harness {
namespace {

Outcome conclude(const Report& report, const Table& records,
                 const std::vector<CheckedBudget>& budgets, bool is_worse, Format format) {
    std::vector<std::string> warnings = broken_budgets(budgets);
    const auto broken = static_cast<std::int64_t>(warnings.size());
    const auto skipped = std::ranges::count_if(
        budgets, [](const CheckedBudget& budget) { return !budget.skipped.empty(); });
    std::ranges::copy(skipped_budgets(budgets), std::back_inserter(warnings));
    warnings.insert(warnings.end(), report.warnings.begin(), report.warnings.end());
    Outcome outcome =
        is_for_people(format)
            ? Outcome{format == Format::markdown ? render_comment(report) : render(report, format)}
            : cli::for_programs(
                  format, records, warnings,
                  {{"broken_budgets", broken}, {"skipped_budgets", std::int64_t{skipped}}});
    outcome.status = is_worse || broken > 0 ? exit_failed : exit_ok;
    return outcome;
}

Outcome compare_variants(const CompareArguments& arguments, const std::vector<Budget>& budgets) {
    const std::string& path = arguments.operands.front();
    const std::vector<Results> processes = read_processes(path);
    const Run run = at_place(path + " (with no second run, its variants are ranked)",
                             [&] { return one_run_of(processes); });
    const Judgement judgement = judge(run);
    const std::vector<Ranking> rankings =
        rank_variants(judgement, arguments.against, arguments.options.threshold);
    const std::vector<CheckedBudget> checked = check_budgets(budgets, processes);
    Report report = make_report(rankings, arguments.options.threshold);
    report.warnings = judgement.warnings;
    if (std::ranges::any_of(rankings, [&](const Ranking& ranking) {
            return !arguments.against.empty() && ranking.reference != arguments.against;
        })) {
        report.warnings.push_back(
            arguments.against + " cannot time short ranges, so it is not taken as the reference.");
    }
    add_budget_table(report, checked);
    const auto is_unmeasured = [&](const Row& row) {
        return row.status == Status::failed || (arguments.is_strict && !row.is_measured());
    };
    const bool is_distrusted = run.context.contains(context_key::distrust);
    return conclude(
        report, make_records(rankings), checked,
        std::ranges::any_of(run.rows, is_unmeasured) || (arguments.is_strict && is_distrusted),
        arguments.format);
}

std::pair<Sides, Comparison> compare_saved(const CompareArguments& arguments) {
    Sides sides{read_processes(arguments.operands[0]), read_processes(arguments.operands[1])};
    Comparison comparison = compare(sides, arguments.options);
    return {std::move(sides), std::move(comparison)};
}

std::pair<Sides, Comparison> compare_live(const CompareArguments& arguments,
                                          const std::vector<Budget>& budgets) {
    // The comparison checks this too, but only after minutes of measuring.
    require_direction(arguments.options.metric, arguments.options.higher_is_better);
    const std::string& base = arguments.operands[0];
    const std::string& next = arguments.operands[1];
    LiveOptions options = arguments.live;
    options.wants_whole_tail = is_beyond_p99(arguments.options.metric) ||
                               std::ranges::any_of(budgets, is_beyond_p99, &Budget::counter);
    const StatusLine status{""};
    Sides sides = run_live(base, next, options, StatusLine::show);
    Comparison comparison = compare(sides, arguments.options);
    if (arguments.explains) {
        explain_changes(base, next, options, sides, StatusLine::show, comparison);
    }
    return {std::move(sides), std::move(comparison)};
}

std::pair<Sides, Comparison> compare_by_exec(const CompareArguments& arguments) {
    const std::vector<ShellLine> lines = arguments.exec.lines_of(arguments.operands);
    const CommandPair pair{{lines[0], lines[1]},
                           arguments.name.empty() ? lines[1].text : arguments.name};
    const StatusLine status{""};
    Sides sides =
        run_commands(pair, arguments.options.metric, arguments.live.limits, StatusLine::show);
    Comparison comparison = compare_commands(sides, arguments.options);
    if (arguments.explains) {
        explain_change(pair, StatusLine::show, comparison);
    }
    return {std::move(sides), std::move(comparison)};
}

Outcome compare_sides(const CompareArguments& arguments, const std::vector<Budget>& budgets) {
    const auto [sides, comparison] = arguments.is_exec   ? compare_by_exec(arguments)
                                     : arguments.is_live ? compare_live(arguments, budgets)
                                                         : compare_saved(arguments);
    const std::vector<CheckedBudget> checked = check_budgets(budgets, sides.next);
    const double threshold = arguments.options.threshold;
    const Run next = has_newcomers(comparison) ? pool_run(sides.next) : Run{};
    const Report report =
        make_report(comparison, checked, rank_newcomers(judge(next), comparison, threshold),
                    threshold, arguments.is_strict);
    Outcome outcome = conclude(
        report, make_records(comparison), checked,
        std::ranges::any_of(comparison.rows,
                            [](const ComparedRow& row) { return row.verdict <= Verdict::slower; }),
        arguments.format);
    if (outcome.status != exit_ok) {
        return outcome;
    }
    if (arguments.is_strict && std::ranges::any_of(comparison.rows, &ComparedRow::is_unchecked)) {
        outcome.status = exit_failed;
    } else if (std::ranges::none_of(comparison.rows, &ComparedRow::is_judged)) {
        outcome.status = exit_bad_input;
        outcome.warnings.push_back("nothing could be compared. " +
                                   why_nothing_compared(comparison));
    }
    return outcome;
}

}  // namespace

Outcome compare_command(const CompareArguments& arguments) {
    const std::size_t operands = arguments.operands.size();
    if (arguments.is_exec && operands != 2) {
        throw std::runtime_error{"--exec needs two commands, BASE and NEW, each in quotes"};
    }
    const TimeLimits& limits = arguments.live.limits;
    if (!arguments.is_live && !arguments.is_exec &&
        (limits.budget_seconds || limits.timeout_seconds || arguments.explains ||
         arguments.live.skips_instructions)) {
        throw std::runtime_error{
            "each of --budget, --timeout, --explain and --no-instructions requires --run or "
            "--exec"};
    }
    if (arguments.is_live ? operands != 2 : operands > 2) {
        throw std::runtime_error{
            arguments.is_live ? "--run needs two programs, BASE_EXE and NEW_EXE"
                              : "compare takes BASE and NEW. Put each side's files in a folder"};
    }
    if (operands > 1 && !arguments.against.empty()) {
        throw std::runtime_error{"--against ranks the variants of one run, and takes no second"};
    }
    if (operands == 1 && !arguments.options.metric.empty()) {
        throw std::runtime_error{
            "--metric needs two sides. One run's variants are ranked by overhead"};
    }
    const std::vector<Budget> budgets = arguments.budgets_path.empty()
                                            ? std::vector<Budget>{}
                                            : read_budgets(arguments.budgets_path);
    return operands == 1 ? compare_variants(arguments, budgets) : compare_sides(arguments, budgets);
}

}  // namespace tare::harness
