#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/report/dashboard.hpp"
#include "harness/report/history_report.hpp"
#include "harness/runs/results.hpp"
#include "harness/runs/text_file.hpp"
#include "harness/system/files.hpp"

namespace tare::harness {

Outcome history_add_command(const HistoryArguments& arguments) {
    const std::vector<Results> processes = read_processes(arguments.run);
    const Record record = at_place(
        arguments.run, [&] { return make_record(processes, arguments.commit, arguments.date); });
    const bool is_new = Store{arguments.folder}.add(record);
    Outcome outcome{fmt::format(
        "{} this run of {}. Benchmarks: {}.\n", is_new ? "Added" : "The history already has",
        short_commit({record.commit, record.date, {}}), record.rows.size())};
    for (const Results& process : processes) {
        outcome.warnings.insert(outcome.warnings.end(), process.warnings.begin(),
                                process.warnings.end());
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
    History history = load_history(Store{arguments.folder});
    const std::vector<Finding> findings =
        find_changes(history, arguments.threshold, &history.warnings);
    Outcome outcome{"", std::ranges::count(findings, Standing::open, &Finding::standing) > 0
                            ? exit_failed
                            : exit_ok};
    if (is_for_people(arguments.format)) {
        outcome.output = render(make_report(history, findings), arguments.format);
    } else if (arguments.format == Format::json) {
        outcome.output =
            render_json(make_records(history, findings), history.warnings,
                        {{"nights", static_cast<std::int64_t>(history.nights.size())}}, "changes");
    } else {
        outcome.output = render_csv(make_records(history, findings));
        outcome.warnings = history.warnings;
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
    for (const Finding& finding : find_changes(history, arguments.threshold)) {
        const Night& night = history.nights[finding.first];
        const std::string& name = finding.series->name;
        const bool is_named =
            arguments.name.empty() || arguments.name == name || arguments.name == short_name(name);
        constexpr std::size_t least_digits = 4;
        const bool is_at =
            short_commit(night) == arguments.commit ||
            (arguments.commit.size() >= least_digits &&
             night.commit.starts_with(arguments.commit)) ||
            (night.commit.size() >= 3 * least_digits && arguments.commit.starts_with(night.commit));
        if (finding.standing == Standing::open && is_named && is_at) {
            store.add(Acceptance{name, night.commit, night.date, finding.change, arguments.reason});
            outcome.output += fmt::format("Accepted {} in {}.\n", format_change(finding.change),
                                          printable(title_of(*finding.series)));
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
    History history = load_history(Store{arguments.folder});
    const std::vector<Finding> findings =
        find_changes(history, arguments.threshold, &history.warnings);
    const std::filesystem::path out = arguments.out_folder;
    make_dashboard(
        history, findings, repository,
        [&](const std::string& path, const std::string& text) { write_file(out / path, text); });
    return {fmt::format("Wrote {}\n", printable((out / "index.html").string())), exit_ok,
            history.warnings};
}

}  // namespace tare::harness
