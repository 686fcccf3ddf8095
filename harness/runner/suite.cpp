#include "harness/runner/suite.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <tare/version.h>

#include "harness/judge/pooling.hpp"
#include "harness/measure/callgrind.hpp"
#include "harness/measure/counted_loop.hpp"
#include "harness/measure/machine.hpp"
#include "harness/report/run_report.hpp"
#include "harness/runner/measured_run.hpp"
#include "harness/runner/selection.hpp"
#include "profiler/base/atomic_file.hpp"
#include "profiler/base/exit_status.hpp"
#include "profiler/render/format.hpp"
#include "profiler/render/status_line.hpp"

namespace tare::harness {
namespace {

/// Makes --benchmark_out atomic. Google Benchmark empties its file at the start and writes as it
/// goes, so it is given a file in memory, and the real one is replaced only when the run is
/// complete.
class OutFile {
public:
    /// Throws std::system_error now, not after the run, if `path` cannot be written.
    explicit OutFile(std::string path)
        : path_{std::move(path)}, draft_{memfd_create("run", MFD_CLOEXEC)} {
        if (draft_ < 0) {
            throw std::system_error{errno, std::generic_category(), path_};
        }
        detail::check_writable(path_);
    }
    OutFile(const OutFile&) = delete;
    OutFile& operator=(const OutFile&) = delete;
    ~OutFile() { close(draft_); }

    [[nodiscard]] std::string draft_path() const {
        return "/proc/self/fd/" + std::to_string(draft_);
    }

    void commit() const {
        std::ostringstream text;
        text << std::ifstream{draft_path()}.rdbuf();
        detail::AtomicFile file{path_};
        file.write(text.str());
        file.commit();
    }

private:
    std::string path_;
    int draft_;
};

void initialize_benchmark(std::vector<std::string>& arguments) {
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

/// For each row that has a trial, on a workload of its own.
void for_each_trial(const std::vector<RowSpec>& rows,
                    const std::function<void(const Trial&)>& use) {
    for (const RowSpec& row : rows) {
        if (row.has_trial()) {
            Workload workload = row.scenario->make();
            use(RowTrial{row, workload}.trial());
        }
    }
}

Instructions instructions_of(const std::vector<RowSpec>& rows, const Flags& flags) {
    const StatusLine status{"counting instructions under Callgrind"};
    std::vector<std::string> arguments{under_callgrind_flag,
                                       "--benchmark_filter=" + benchmark::GetBenchmarkFilter()};
    if (flags.published_lstm) {
        arguments.emplace_back(published_lstm_flag);
    }
    std::vector<double> units;
    for_each_trial(rows, [&](const Trial& trial) { units.push_back(trial.units); });
    const std::vector<double> counts = count_instructions(arguments, units);
    Instructions instructions;
    auto count = counts.begin();
    for (const RowSpec& row : rows) {
        instructions[row.name()] = row.has_trial() ? *count++ : 0;
    }
    return instructions;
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
    for (const Family* family : selection.incidental) {
        context[context_key::incidental + family->name] = "the filter asked for another family";
    }
}

void list_rows(const Selection& selection, const Flags& flags) {
    std::vector<Repetitions> rows(selection.runnable.size(), Repetitions(1));
    for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index].front().name = selection.runnable[index].name();
    }
    publish(rows, {}, flags);
}

/// Returns whether every row was measured.
bool measure_and_report(const Selection& selection, Context context, const Flags& flags) {
    describe_rows(selection, context);
    const std::vector<Repetitions> rows = measure_rows(
        selection.runnable, flags,
        flags.count_instructions ? instructions_of(selection.runnable, flags) : Instructions{});
    Results results{std::move(context), {}, {}};
    for (const Repetitions& row : rows) {
        results.entries.insert(results.entries.end(), row.begin(), row.end());
    }
    const Run run = pool_run({results});
    const Judgement judgement = judge(run);
    publish(rows, run.context, flags);
    if (flags.prints_tables) {
        std::cout << render_text(
            make_report(run, judgement, flags.shows_detail ? Detail::everything : Detail::answer),
            flags.colour.value_or(terminal_wants_colour()));
    } else {
        for (const std::string& warning : judgement.warnings) {
            std::cerr << "Warning: " << printable(warning) << '\n';
        }
    }
    return std::ranges::count(run.rows, Status::failed, &Row::status) == 0;
}

int run(Flags flags, const MakeFamilies& make_families) {
    if (flags.prints_version) {
        std::cout << program_invocation_short_name << " (tare) " TARE_VERSION_STRING "\n";
        return exit_ok;
    }
    std::optional<OutFile> out;
    if (!flags.out_path.empty() && !flags.under_callgrind) {
        flags.for_benchmark.push_back("--benchmark_out=" +
                                      out.emplace(flags.out_path).draft_path());
    }
    initialize_benchmark(flags.for_benchmark);
    const std::vector<Family> families = make_families(standard_scenarios(flags.published_lstm));
    const Selection selection = select_rows(families, benchmark::GetBenchmarkFilter());
    const Context context = prepare_machine();
    bool is_whole = true;
    if (flags.under_callgrind) {
        for_each_trial(selection.runnable, run_counted);
    } else if (flags.lists_rows) {
        list_rows(selection, flags);
    } else {
        is_whole = measure_and_report(selection, context, flags);
        if (out) {
            out->commit();
        }
    }
    if (!std::cout.flush()) {
        throw std::runtime_error{"cannot write to standard output"};
    }
    return is_whole ? exit_ok : exit_failed;
}

}  // namespace

int run_suite(int argc, char** argv, const MakeFamilies& make_families,
              double default_seconds) noexcept {
    try {
        return run(parse_flags({argv, argv + argc}, default_seconds), make_families);
    } catch (const std::exception& error) {
        std::cerr << program_invocation_short_name << ": " << printable(error.what()) << '\n';
        return exit_bad_input;
    }
}

}  // namespace tare::harness
