// Usage: results_page ROOT [--check]
// Writes the results page, its charts and the README's tables from the saved runs in ROOT/results.
// With --check it writes nothing, and fails if a file is out of date.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <sstream>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "harness/judge/pooling.hpp"
#include "harness/peers/standings.hpp"
#include "harness/report/run_report.hpp"
#include "harness/runs/results.hpp"
#include "harness/runs/text_file.hpp"
#include "harness/system/files.hpp"
#include "profiler/base/exit_status.hpp"
#include "profiler/render/format.hpp"

namespace tare::harness {
namespace {

namespace fs = std::filesystem;

std::string text_of(const fs::path& path) {
    return at_place(path, [&] { return read_text_file(path); });
}

/// The cells of each line of one Markdown table in a file. `number` counts from 1.
std::vector<std::vector<std::string>> saved_table(const fs::path& path, int number) {
    std::vector<std::vector<std::string>> rows;
    std::istringstream lines{text_of(path)};
    bool was_table = false;
    for (std::string line; std::getline(lines, line); was_table = line.starts_with('|')) {
        number -= line.starts_with('|') && !was_table ? 1 : 0;
        if (line.starts_with('|') && number == 0) {
            std::istringstream cells{line.substr(1)};
            rows.emplace_back();
            for (std::string cell; std::getline(cells, cell, '|');) {
                rows.back().push_back(cell);
            }
        }
    }
    return rows;
}

/// Fills in templates. Each directive stands between double braces:
///
///     ROW                    The row's overhead in ns, with its interval.
///     ROW COUNTER [DECIMALS] One of its counters. For DECIMALS, MiB converts bytes.
///     table TITLE            The table whose title starts so, as Markdown, with its conclusions.
///     text TITLE             The same, as a terminal shows it.
///     saved NAME [NUMBER]    A table of calibration/NAME.md, beside that of NAME-uneven.md.
///     controls               In how many tables the control ties with the baseline.
class SavedRuns {
public:
    explicit SavedRuns(const fs::path& folder)
        : folder_{folder},
          run_{read_run(folder / "reference.json")},
          judgement_{judge(run_)},
          leaderboard_{read_results(folder / "leaderboard.json")},
          tables_{make_report(run_, judgement_, Detail::answer).tables} {
        std::ranges::copy(standings_report(standings_in(leaderboard_), {}).tables,
                          std::back_inserter(tables_));
        const Run scripted = read_run(folder / "torchscript.json");
        std::ranges::copy(make_report(scripted, judge(scripted), Detail::answer).tables,
                          std::back_inserter(tables_));
    }

    [[nodiscard]] std::string filled(const fs::path& path) const {
        std::string text = text_of(path);
        for (std::size_t at = text.find("{{"); at != std::string::npos; at = text.find("{{", at)) {
            const std::string directive = text.substr(at + 2, text.find("}}", at) - at - 2);
            const std::string value = at_place(fmt::format("{}: {:.80}", path.string(), directive),
                                               [&] { return boost::trim_copy(expand(directive)); });
            text.replace(at, directive.size() + 4, value);
            at += value.size();
        }
        return text;
    }

    /// By file name.
    [[nodiscard]] std::map<std::string, std::string> charts() const {
        std::map<std::string, std::string> charts{
            {"leaderboard.svg", standings_chart(standings_in(leaderboard_))}};
        for (const FamilyTables& family : judgement_.families) {
            for (const Group& group : family.groups) {
                if (family.name == "ladder" && group.scenario == "empty") {
                    charts["ladder-empty-overhead.svg"] = overhead_chart(run_, group);
                } else if (family.name == "ladder" && group.scenario == "deep_wide") {
                    charts["ladder-deep_wide-latency.svg"] = latency_chart(group);
                }
            }
        }
        return charts;
    }

private:
    [[nodiscard]] std::string expand(const std::string& directive) const {
        std::array<std::string, 3> words;
        std::istringstream{directive} >> words[0] >> words[1] >> words[2];
        if (words[0] == "table" || words[0] == "text") {
            return table(directive.substr(words[0].size() + 1), words[0] == "text");
        }
        if (words[0] == "saved") {
            return calibration(words[1], words[2].empty() ? 1 : std::stoi(words[2]));
        }
        return words[0] == "controls" ? controls() : figure(words[0], words[1], words[2]);
    }

    [[nodiscard]] std::string table(const std::string& title, bool as_text) const {
        const auto found = std::ranges::find_if(
            tables_, [&](const Table& each) { return each.title.starts_with(title); });
        if (found == tables_.end()) {
            throw std::runtime_error{"no table has such a title"};
        }
        Report report{{}, {*found}, {}, {}};
        report.tables.front().title = as_text ? found->title : "";
        return as_text ? render_text(report, false) : render_markdown(report);
    }

    [[nodiscard]] std::string figure(const std::string& name, const std::string& key,
                                     const std::string& decimals) const {
        const auto row = std::ranges::find(run_.rows, name + std::string{name_suffix}, &Row::name);
        const auto profiler = std::ranges::find(leaderboard_.entries, name, &Entry::name);
        if (row != run_.rows.end() && row->is_measured() && key.empty()) {
            return fmt::format("{} ± {}", format_figure(row->overhead.value),
                               format_figure(row->overhead.half_width(), 1));
        }
        const Counter wanted{key.c_str()};
        const double value = row != run_.rows.end()                   ? (*row)[wanted]
                             : profiler != leaderboard_.entries.end() ? (*profiler)[wanted]
                                                                      : no_figure;
        if (std::isnan(value)) {
            throw std::runtime_error{"no saved run has that figure"};
        }
        return decimals == "MiB" ? format_figure(value / (1 << 20), 1)
                                 : format_figure(value, decimals.empty() ? 2 : std::stoi(decimals));
    }

    [[nodiscard]] std::string calibration(const std::string& name, int number) const {
        const fs::path uneven_path = folder_ / "calibration" / (name + "-uneven.md");
        const auto rows = saved_table(folder_ / "calibration" / (name + ".md"), number);
        const auto uneven =
            exists(uneven_path) ? saved_table(uneven_path, number) : decltype(rows){};
        std::string out;
        for (const std::vector<std::string>& cells : rows) {
            const auto other = std::ranges::find_if(
                uneven, [&](const auto& each) { return each.at(0) == cells.at(0); });
            for (std::size_t index = 0; index < cells.size(); ++index) {
                const bool differs = other != uneven.end() && other->at(index) != cells[index];
                out += '|' + cells[index] + (differs ? '/' + other->at(index) : "");
            }
            out += "|\n";
        }
        return out.empty() ? throw std::runtime_error{"the file has no such table"} : out;
    }

    [[nodiscard]] std::string controls() const {
        int tables = 0;
        int ties = 0;
        for (const FamilyTables& family : judgement_.families) {
            for (const Group& group : family.groups) {
                if (const MarkedRow* const control = group.find(control_variant)) {
                    ++tables;
                    ties += control->ties_with_baseline() ? 1 : 0;
                }
            }
        }
        return fmt::format("{} of {}", ties, tables);
    }

    fs::path folder_;
    Run run_;
    Judgement judgement_;
    Results leaderboard_;
    std::vector<Table> tables_;
};

/// In the README, a comment names a template, whose text runs from there to an "end" comment.
std::string readme_of(const fs::path& root, const SavedRuns& runs) {
    const std::string opening = "<!-- results/";
    std::string text = text_of(root / "README.md");
    for (std::size_t at = text.find(opening); at != std::string::npos;
         at = text.find(opening, at)) {
        const std::size_t name = at + opening.size();
        at = text.find('\n', name) + 1;
        const std::size_t end = text.find("<!-- end -->", at);
        if (end == std::string::npos) {
            throw std::runtime_error{"README.md: a generated part has no <!-- end -->"};
        }
        text.replace(
            at, end - at,
            '\n' + runs.filled(root / "results" / text.substr(name, text.find(' ', name) - name)) +
                '\n');
    }
    return text;
}

int write_pages(const fs::path& root, bool only_checks) {
    const SavedRuns runs{root / "results"};
    std::map<fs::path, std::string> files{
        {root / "README.md", readme_of(root, runs)},
        {root / "results/README.md", runs.filled(root / "results/page.md.in")}};
    for (const auto& [name, chart] : runs.charts()) {
        files[root / "results/charts" / name] = chart;
    }
    for (const auto& [path, text] : files) {
        if (!only_checks) {
            write_file(path, text);
        } else if (text_of(path) != text) {
            std::cerr << path.string() << " is out of date. Run ci/results.sh.\n";
            return exit_failed;
        }
    }
    return exit_ok;
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    try {
        const bool only_checks = argc == 3 && std::string_view{argv[2]} == "--check";
        if (argc != 2 && !only_checks) {
            throw std::runtime_error{"usage: results_page ROOT [--check]"};
        }
        return tare::harness::write_pages(argv[1], only_checks);
    } catch (const std::exception& error) {
        std::cerr << "results_page: " << tare::printable(error.what()) << '\n';
        return tare::exit_bad_input;
    }
}
