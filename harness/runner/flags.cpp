#include "harness/runner/flags.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <stdexcept>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "harness/measure/counted_loop.hpp"
#include "harness/runner/benchmark_versions.hpp"
#include "harness/system/flag_value.hpp"

namespace tare::harness {
namespace {

constexpr double most_seconds = 3600;

std::string with_case(std::string text, int (*convert)(int)) {
    std::ranges::transform(text, text.begin(), [&](unsigned char letter) {
        return static_cast<char>(convert(letter));
    });
    return text;
}

std::optional<std::string> benchmark_flag(const std::vector<std::string>& arguments,
                                          const std::string& name) {
    if (std::optional<std::string> given = flag_value(arguments, name)) {
        return given;
    }
    if (const char* const variable = std::getenv(with_case(name, std::toupper).c_str())) {
        return variable;
    }
    return std::nullopt;
}

bool is_true(const std::string& value) {
    const std::string word = with_case(value, std::tolower);
    return word != "0" && word != "f" && word != "n" && word != "false" && word != "no" &&
           word != "off";
}

/// The number in the text of `flag`, which may end in `unit`. `what` names the unit.
template <class Number>
Number number_in(const char* flag, const std::string& text, char unit, Number least, Number most,
                 const char* what) {
    Number number{};
    const char* const end = text.data() + text.size() - (text.ends_with(unit) ? 1 : 0);
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error != std::errc{} || stop != end || !(number >= least && number <= most)) {
        throw std::runtime_error{
            fmt::format("--{}={}: expected {} from {} to {}", flag, text, what, least, most)};
    }
    return number;
}

/// We do the measuring, so Google Benchmark is told to take each row's first answer.
void take_over(Flags& flags, const std::string& flag, const std::string& value) {
    std::erase_if(flags.for_benchmark,
                  [&](const std::string& argument) { return argument.starts_with("--" + flag); });
    flags.for_benchmark.push_back(fmt::format("--{}={}", flag, value));
}

/// Takes "0.5" and "0.5s" with any version of Google Benchmark, and "100x" with those that do.
void set_effort(Flags& flags, const std::vector<std::string>& arguments) {
    constexpr const char* min_time = "benchmark_min_time";
    constexpr const char* warm_up = "benchmark_min_warmup_time";
    constexpr const char* repetitions = "benchmark_repetitions";
    constexpr std::size_t most_iterations = 1'000'000'000;
    constexpr int most_repetitions = 100'000;
    const std::optional<std::string> time = benchmark_flag(arguments, min_time);
    if (time && time->ends_with('x')) {
        flags.min_seconds = 0;
        flags.min_iterations =
            number_in<std::size_t>(min_time, *time, 'x', 0, most_iterations, "iterations");
    } else {
        flags.min_seconds = time ? number_in(min_time, *time, 's', 0.0, most_seconds, "seconds")
                                 : flags.min_seconds;
        take_over(flags, min_time, std::string{"0"} + seconds_suffix);
    }
    flags.warm_up_seconds = number_in(warm_up, benchmark_flag(arguments, warm_up).value_or("0"),
                                      's', 0.0, most_seconds, "seconds");
    take_over(flags, warm_up, "0");
    flags.repetitions = number_in(repetitions, benchmark_flag(arguments, repetitions).value_or("1"),
                                  '\0', 1, most_repetitions, "a number");
    if (is_true(benchmark_flag(arguments, "benchmark_dry_run").value_or("no"))) {
        flags.min_seconds = flags.warm_up_seconds = 0;
        flags.repetitions = 1;
    }
}

}  // namespace

Flags parse_flags(const std::vector<std::string>& arguments, double default_seconds) {
    Flags flags;
    flags.min_seconds = default_seconds;
    flags.for_benchmark = arguments;
    const auto take = [&](const char* flag) { return std::erase(flags.for_benchmark, flag) > 0; };
    flags.count_instructions = take("--tare_instructions");
    flags.shows_detail = take("--tare_detail");
    flags.prints_version = take("--version");
    flags.published_lstm = take(published_lstm_flag);
    flags.under_callgrind = take(under_callgrind_flag);

    set_effort(flags, arguments);
    flags.lists_rows = is_true(benchmark_flag(arguments, "benchmark_list_tests").value_or("no"));
    flags.prints_tables =
        benchmark_flag(arguments, "benchmark_format").value_or("console") == "console";
    flags.out_path = benchmark_flag(arguments, "benchmark_out").value_or("");
    flags.out_format = benchmark_flag(arguments, "benchmark_out_format").value_or("json");
    if (const auto colour = benchmark_flag(arguments, "benchmark_color");
        colour && colour != "auto") {
        flags.colour = is_true(*colour);
    }
    return flags;
}

void print_help() {
    fmt::print(
        "{0} measures what profiling costs. Rows are named FAMILY/VARIANT/SCENARIO.\n\n"
        "  {0} --benchmark_list_tests\n"
        "  {0} --benchmark_filter=/deep_wide/ --benchmark_out=run.json\n\n"
        "  --tare_detail           print every table, with every column\n"
        "  --tare_instructions     add instructions per range, counted by Valgrind's Callgrind\n"
        "  --tare_published_lstm   add the scenario lstm_published, at a few minutes a row\n"
        "  --version\n\n"
        "Exit status: 0 if all is well, 1 if a row failed, 2 for bad usage or a filter that "
        "matches nothing.\n\n"
        "It takes Google Benchmark's flags, below, but does the measuring itself. So\n"
        "--benchmark_perf_counters counts nothing of use, and rows take turns with or without\n"
        "--benchmark_enable_random_interleaving. The flags for time units, aggregates and\n"
        "tabular counters apply to Google Benchmark's formats, and not to the tables.\n"
        "Unless given, --benchmark_min_time is {1} in bench_profiler and {2} in a tare::Bench:\n",
        program_invocation_short_name, suite_row_seconds, own_bench_row_seconds);
    benchmark::PrintDefaultHelp();
}

}  // namespace tare::harness
