#include "harness/benchmarks/flags.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <stdexcept>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "harness/benchmarks/library_shim.hpp"

namespace tare::harness {
namespace {

constexpr double most_min_seconds = 3600;

std::string with_case(std::string text, int (*convert)(int)) {
    std::ranges::transform(text, text.begin(), [&](unsigned char letter) {
        return static_cast<char>(convert(letter));
    });
    return text;
}

std::optional<std::string> library_flag(const std::vector<std::string>& arguments,
                                        const std::string& name) {
    std::optional<std::string> value;
    if (const char* const variable = std::getenv(with_case(name, std::toupper).c_str())) {
        value = variable;
    }
    const std::string flag = "--" + name;
    for (const std::string& argument : arguments) {
        if (argument == flag || argument.starts_with(flag + '=')) {
            value = argument.substr(std::min(argument.size(), flag.size() + 1));
        }
    }
    return value;
}

bool is_true(const std::string& value) {
    const std::string word = with_case(value, std::tolower);
    return word != "0" && word != "f" && word != "n" && word != "false" && word != "no" &&
           word != "off";
}

/// Takes "0.5" and "0.5s" with any version of the library. "100x" is the library's own affair.
void set_min_time(Flags& flags, const std::optional<std::string>& text) {
    if (text && text->ends_with('x')) {
        flags.min_seconds = 0;
        return;
    }
    if (text) {
        const char* const end = text->data() + text->size() - (text->ends_with('s') ? 1 : 0);
        const auto [stop, error] = std::from_chars(text->data(), end, flags.min_seconds);
        const bool in_range = flags.min_seconds >= 0 && flags.min_seconds <= most_min_seconds;
        if (error != std::errc{} || stop != end || !in_range) {
            throw std::runtime_error{
                fmt::format("--benchmark_min_time={}: expected seconds from 0 to {}, such as 0.5",
                            *text, most_min_seconds)};
        }
    }
    std::erase_if(flags.for_library,
                  [](const std::string& flag) { return flag.starts_with("--benchmark_min_time"); });
    flags.for_library.push_back(
        fmt::format("--benchmark_min_time={}{}", flags.min_seconds, seconds_suffix));
}

}  // namespace

Flags parse_flags(const std::vector<std::string>& arguments) {
    Flags flags;
    flags.for_library = arguments;
    const auto take = [&](const char* flag) { return std::erase(flags.for_library, flag) > 0; };
    flags.count_instructions = take("--tare_instructions");
    flags.prints_version = take("--version");
    flags.published_lstm = take(published_lstm_flag);
    flags.under_callgrind = take(under_callgrind_flag);

    set_min_time(flags, library_flag(arguments, "benchmark_min_time"));
    flags.lists_rows = is_true(library_flag(arguments, "benchmark_list_tests").value_or("no"));
    flags.prints_tables =
        library_flag(arguments, "benchmark_format").value_or("console") == "console";
    flags.out_path = library_flag(arguments, "benchmark_out").value_or("");
    if (const auto colour = library_flag(arguments, "benchmark_color");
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
        "  --tare_instructions     add instructions per range, counted by Valgrind's Callgrind\n"
        "  --tare_published_lstm   add the scenario lstm_published, at a few minutes a row\n"
        "  --version\n\n"
        "Exit status: 0 if all is well, 1 if a row failed, 2 for bad usage or a filter that "
        "matches nothing.\n\n"
        "Google Benchmark's flags all work; --benchmark_min_time is {1} here unless given:\n",
        program_invocation_short_name, Flags{}.min_seconds);
    benchmark::PrintDefaultHelp();
}

}  // namespace tare::harness
