#include "harness/benchmarks/suite.hpp"

#include <cerrno>
#include <iostream>
#include <optional>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/benchmarks/flags.hpp"
#include "harness/benchmarks/out_file.hpp"
#include "harness/benchmarks/selection.hpp"
#include "harness/benchmarks/table_reporter.hpp"
#include "harness/exit_status.hpp"
#include "harness/measure/callgrind.hpp"
#include "harness/measure/machine.hpp"
#include "harness/report/status_line.hpp"
#include "harness/report/text.hpp"
#include "profiler/control/whole_run.hpp"

namespace tare::harness {
namespace {

struct Progress {
    std::size_t rows;
    std::set<const RowSpec*> begun{};
    bool failed = false;
};

void register_row(const RowSpec& row, double min_seconds, Progress& progress) {
    [[maybe_unused]] const auto body =
        [&row, &progress,
         runner = std::make_shared<RowBenchmark>(row, min_seconds)](benchmark::State& state) {
            progress.begun.insert(&row);
            try {
                const StatusLine status{
                    fmt::format("[{}/{}] {}", progress.begun.size(), progress.rows, row.name())};
                runner->measure(state);
            } catch (const std::exception& error) {
                // Said now as well: some versions of the library crash on a row that failed only in
                // part.
                std::cerr << row.name() << " failed: " << printable(error.what()) << '\n';
                progress.failed = true;
                state.SkipWithError(error.what());
            }
        };
#ifndef __clang_analyzer__  // It reports a leak inside the library's header, out of NOLINT's reach.
    benchmark::RegisterBenchmark(row.name().c_str(), body)->UseManualTime();
#endif
}

void initialize_library(std::vector<std::string>& arguments) {
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) {
        argv.push_back(argument.data());
    }
    int argc = static_cast<int>(argv.size());
    argv.push_back(nullptr);
    benchmark::Initialize(&argc, argv.data(), print_help);
    if (argc > 1) {
        throw std::runtime_error{
            fmt::format("{} is not a flag that it knows. See --help.", argv[1])};
    }
}

void add_instructions(std::vector<RowSpec>& rows, const Flags& flags) {
    const StatusLine status{"counting instructions under Callgrind"};
    std::vector<std::string> arguments{under_callgrind_flag,
                                       "--benchmark_filter=" + benchmark::GetBenchmarkFilter()};
    if (flags.published_lstm) {
        arguments.emplace_back(published_lstm_flag);
    }
    std::vector<std::size_t> units;
    for (const RowSpec& row : rows) {
        if (row.has_trial()) {
            units.push_back(RowTrial{row}.trial().units);
        }
    }
    const std::vector<double> counts = count_instructions(arguments, units);
    auto count = counts.begin();
    for (RowSpec& row : rows) {
        row.instructions_per_unit = row.has_trial() ? *count++ : 0;
    }
}

void describe_rows(const Selection& selection, Context& context) {
    for (const RowSpec& row : selection.runnable) {
        const Family& family = *row.family;
        context[context_key::unit_of + family.name] = family.unit;
        context[context_key::baseline_of + family.name] =
            family.baseline.empty() ? family.variants.front().name : family.baseline;
    }
    for (const RowSpec& row : selection.unavailable) {
        context[context_key::unavailable + row.name()] = row.unavailable();
    }
}

int run(const std::vector<std::string>& arguments, const MakeFamilies& make_families) {
    Flags flags = parse_flags(arguments);
    if (flags.prints_version) {
        std::cout << program_invocation_short_name << " (tare) " TARE_VERSION "\n";
        return exit_ok;
    }
    std::optional<OutFile> out;
    if (!flags.out_path.empty() && !flags.under_callgrind) {
        flags.for_library.push_back("--benchmark_out=" + out.emplace(flags.out_path).draft_path());
    }
    initialize_library(flags.for_library);
    const std::vector<Family> families = make_families(standard_scenarios(flags.published_lstm));
    Selection selection = select_rows(families, benchmark::GetBenchmarkFilter());
    Context context = prepare_machine();
    if (flags.under_callgrind) {
        for (const RowSpec& row : selection.runnable) {
            if (row.has_trial()) {
                run_counted(RowTrial{row}.trial());
            }
        }
        return exit_ok;
    }
    if (flags.count_instructions && !flags.lists_rows) {
        add_instructions(selection.runnable, flags);
    }

    describe_rows(selection, context);
    for (const auto& [key, value] : context) {
        benchmark::AddCustomContext(key, value);
    }
    Progress progress{selection.runnable.size()};
    for (const RowSpec& row : selection.runnable) {
        register_row(row, flags.min_seconds, progress);
    }
    TableReporter reporter{
        context, flags.colour.value_or(terminal_wants_colour()),
        flags.prints_tables ? nullptr : benchmark::CreateDefaultDisplayReporter()};
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::Shutdown();
    if (out && !flags.lists_rows) {
        out->commit();
    }
    if (!std::cout.flush()) {
        throw std::runtime_error{"cannot write to standard output"};
    }
    return progress.failed ? exit_failed : exit_ok;
}

}  // namespace

int run_suite(int argc, char** argv, const MakeFamilies& make_families) noexcept {
    detail::cancel_whole_run();
    try {
        return run({argv, argv + argc}, make_families);
    } catch (const std::exception& error) {
        std::cerr << program_invocation_short_name << ": " << printable(error.what()) << '\n';
        return exit_bad_input;
    }
}

}  // namespace tare::harness
