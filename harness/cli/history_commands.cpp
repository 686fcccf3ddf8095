#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/history/history_report.hpp"
#include "harness/history/site/site.hpp"
#include "harness/judge/reports.hpp"
#include "harness/live/command_rounds.hpp"
#include "harness/runs/results.hpp"
#include "harness/runs/text_file.hpp"
#include "harness/system/cpu_model.hpp"
#include "harness/system/files.hpp"
#include "profiler/render/status_line.hpp"

namespace tare::harness {
namespace {

std::vector<Budget> budgets_of(const HistoryArguments& arguments) {
    return arguments.budgets_path.empty() ? std::vector<Budget>{}
                                          : read_budgets(arguments.budgets_path);
}

bool is_commit_of(const Night& night, const std::string& typed) {
    constexpr std::size_t least_digits = 4;
    return short_commit(night) == typed ||
           (typed.size() >= least_digits && night.commit.starts_with(typed)) ||
           (night.commit.size() >= 3 * least_digits && typed.starts_with(night.commit));
}

std::vector<Results> measure_commands(const HistoryArguments& arguments) {
    const std::vector<std::string>& names =
        arguments.names.empty() ? arguments.commands : arguments.names;
    if (names.size() != arguments.commands.size() ||
        std::set(names.begin(), names.end()).size() != names.size()) {
        throw std::runtime_error{"each --exec needs a --name of its own, or its text must differ"};
    }
    const Context context{
        {context_key::cpu_model, this_cpu_model()},
        {context_key::date,
         format_date(std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()))}};
    // A bad commit or date is refused before the measuring, and not after it.
    make_record({{context, {}, {}}}, arguments.commit, arguments.date);
    const StatusLine status{""};
    std::vector<Results> processes = run_in_rounds(arguments.exec.lines_of(arguments.commands),
                                                   names, arguments.limits, StatusLine::show);
    processes.front().context = context;
    return processes;
}

}  // namespace

Outcome history_add_command(const HistoryArguments& arguments) {
    if (arguments.run.empty() == arguments.commands.empty()) {
        throw std::runtime_error{"history add takes either a RUN or --exec COMMAND"};
    }
    const std::vector<Results> processes =
        arguments.run.empty() ? measure_commands(arguments) : read_processes(arguments.run);
    const Record record = at_place(arguments.run.empty() ? "--exec" : arguments.run, [&] {
        return make_record(processes, arguments.commit, arguments.date);
    });
    const bool is_new = Store{arguments.folder}.add(record);
    Outcome outcome{fmt::format(
        "{} this run of {}. Benchmarks: {}.\n", is_new ? "Added" : "The history already has",
        short_commit({record.commit, record.date, {}}), record.rows.size())};
    std::set<std::string> warned;
    for (const Results& process : processes) {
        std::ranges::copy_if(process.warnings, std::back_inserter(outcome.warnings),
                             [&](const std::string& text) { return warned.insert(text).second; });
        if (arguments.run.empty() && !process.entries.front().error.empty()) {
            outcome.warnings.push_back(process.entries.front().error);
            outcome.status = exit_failed;
        }
    }
    if (const std::string why = fact_in(record.context, context_key::distrust); !why.empty()) {
        outcome.warnings.push_back("the history will leave its times out, because " + why);
    }
    if (record.commit.empty()) {
        outcome.warnings.emplace_back(
            "the run names no commit, so changes can only be dated. Give --commit.");
    }
    return outcome;
}

Outcome history_check_command(const HistoryArguments& arguments) {
    const std::vector<Budget> budgets = budgets_of(arguments);
    const History history = load_history(Store{arguments.folder});
    const Review review{history, arguments.threshold, budgets};
    Outcome outcome{
        "", review.count(Standing::open) + review.broken_budgets() > 0 ? exit_failed : exit_ok};
    if (is_for_people(arguments.format)) {
        outcome.output = render(make_report(review), arguments.format);
        return outcome;
    }
    std::vector<std::string> warnings = broken_budgets(review.budgets);
    std::ranges::copy(skipped_budgets(review.budgets), std::back_inserter(warnings));
    std::ranges::copy(warnings_of(review), std::back_inserter(warnings));
    if (arguments.format == Format::json) {
        outcome.output = render_json(
            make_records(review), warnings,
            {{"nights", static_cast<std::int64_t>(history.nights.size())},
             {"open_regressions", static_cast<std::int64_t>(review.count(Standing::open))},
             {"broken_budgets", static_cast<std::int64_t>(review.broken_budgets())}},
            "changes");
    } else {
        outcome.output = render_csv(make_records(review));
        outcome.warnings = warnings;
    }
    return outcome;
}

Outcome history_accept_command(const HistoryArguments& arguments) {
    if (arguments.reason.find_first_not_of(" \t\n") == std::string::npos) {
        throw std::runtime_error{"--reason is empty. Say why the regression may stay"};
    }
    const Store store{arguments.folder};
    const History history = load_history(store);
    Outcome outcome{"", exit_ok, history.warnings};
    const Review review{history, arguments.threshold};
    for (const Cause& cause : std::span{review.causes}.first(review.count(Standing::open))) {
        for (const Finding& finding : cause.findings) {
            const Night& night = history.nights[finding.nights.first];
            const std::string& name = finding.series->name;
            const bool is_named = arguments.name.empty() || arguments.name == name ||
                                  arguments.name == short_name(name);
            if (is_named && (is_commit_of(night, arguments.commit) ||
                             is_commit_of(history.nights[cause.nights.first], arguments.commit))) {
                store.add(Acceptance{name, night.commit, history.nights[finding.own_first].date,
                                     std::expm1(finding.rise) * finding.weight, arguments.reason});
                outcome.output += fmt::format("Accepted {} in {}, on {}.\n", change_of(finding),
                                              printable(title_of(*finding.series)),
                                              printable(history.machines[finding.machine]));
            }
        }
    }
    if (outcome.output.empty()) {
        throw std::runtime_error{
            fmt::format("no open regression{}{} begins at {}. tare history check lists them",
                        arguments.name.empty() ? "" : " of ", arguments.name, arguments.commit)};
    }
    return outcome;
}

Outcome history_report_command(const HistoryArguments& arguments) {
    std::string repository = arguments.repository;
    if (!repository.empty() && !repository.starts_with("https://") &&
        !repository.starts_with("http://")) {
        throw std::runtime_error{fmt::format(
            "--repository {}: expected an address such as https://github.com/OWNER/NAME",
            repository)};
    }
    repository.erase(repository.find_last_not_of('/') + 1);
    repository.resize(repository.size() - (repository.ends_with(".git") ? 4 : 0));
    const std::vector<Budget> budgets = budgets_of(arguments);
    const History history = load_history(Store{arguments.folder});
    const Review review{history, arguments.threshold, budgets};
    const std::filesystem::path out = arguments.out_folder;
    write_site(review, repository, [&](const std::string& path, const std::string& text) {
        write_file(out / path, text);
    });
    return {fmt::format("Wrote {}\n", printable((out / "index.html").string())), exit_ok,
            warnings_of(review)};
}

}  // namespace tare::harness
