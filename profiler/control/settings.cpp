#include "profiler/control/settings.hpp"

#include <dlfcn.h>

#include <charconv>
#include <cmath>
#include <csignal>
#include <map>
#include <stdexcept>

#include <tare/detail/block_source.hpp>

namespace tare::detail {
namespace {

std::string lower_case(std::string_view text) {
    std::string lower;
    for (const char letter : text) {
        if (letter != ' ') {
            lower +=
                letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        }
    }
    return lower;
}

}  // namespace

std::size_t parse_memory_limit(std::string_view text) {
    double number = 0;
    const std::string plain = lower_case(text);
    const auto [rest, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
    std::string_view unit{rest};
    double scale = 1;
    if (const std::size_t power = std::string_view{"kmgt"}.find(*rest);
        power != std::string_view::npos) {
        unit.remove_prefix(1);
        scale = std::pow(unit == "b" ? 1000 : 1024, power + 1);
        unit.remove_prefix(unit.starts_with('i') ? 1 : 0);
    }
    const double bytes = number * scale;
    const bool is_size =
        error == std::errc{} && (unit.empty() || unit == "b") && bytes >= 0 && bytes < 1e18;
    if (!is_size) {
        throw std::invalid_argument{"it is not a size such as 8MiB"};
    }
    if (bytes < block_bytes) {
        throw std::invalid_argument{"the minimum is 256KiB"};
    }
    return static_cast<std::size_t>(bytes);
}

Clock parse_clock(std::string_view text) {
    const std::string word = lower_case(text);
    for (const auto& [name, clock] : {std::pair{"tsc_fenced", Clock::tsc_fenced},
                                      {"tsc", Clock::tsc},
                                      {"monotonic", Clock::monotonic}}) {
        if (word == name) {
            return clock;
        }
    }
    throw std::invalid_argument{"it is none of tsc_fenced, tsc and monotonic"};
}

WhenFull parse_when_full(std::string_view text) {
    const std::string word = lower_case(text);
    if (word != "drop" && word != "keep_newest") {
        throw std::invalid_argument{"it is neither drop nor keep_newest"};
    }
    return word == "drop" ? WhenFull::drop : WhenFull::keep_newest;
}

int parse_snapshot_signal(std::string_view text) {
    const std::string word = lower_case(text);
    for (const auto& [name, number] : {std::pair{"usr1", SIGUSR1}, {"usr2", SIGUSR2}}) {
        if (word == name || word == std::string{"sig"} + name || word == std::to_string(number)) {
            return number;
        }
    }
    throw std::invalid_argument{"it is neither USR1 nor USR2"};
}

bool parse_switch(std::string_view text) {
    const std::string word = lower_case(text);
    for (const auto& [yes, no] :
         {std::pair{"1", "0"}, {"on", "off"}, {"yes", "no"}, {"true", "false"}}) {
        if (word == yes || word == no) {
            return word == yes;
        }
    }
    throw std::invalid_argument{"it is neither 1 nor 0"};
}

std::int64_t parse_duration(std::string_view text) {
    const std::map<std::string_view, double> units{{"ns", 1},     {"us", 1e3},  {"µs", 1e3},
                                                   {"μs", 1e3},   {"ms", 1e6},  {"s", 1e9},
                                                   {"min", 6e10}, {"h", 3.6e12}};
    const std::string plain = lower_case(text);
    double number = -1;
    const auto unit =
        units.find(std::from_chars(plain.data(), plain.data() + plain.size(), number).ptr);
    const double value = unit != units.end() ? number * unit->second : number == 0 ? 0 : -1;
    if (const bool fits = value >= 0 && value < 9e18; !fits) {
        throw std::invalid_argument{
            "expected a time with its unit, such as 2s, 1.5ms, 10us or 200ns"};
    }
    return std::llround(value);
}

SlowRule parse_slow_rule(std::string_view text) {
    // The last colon, as a name may have some of its own.
    const std::size_t colon = text.rfind(':');
    if (colon == 0 || colon == std::string_view::npos) {
        throw std::invalid_argument{"expected a range's name and a time, such as request:20ms"};
    }
    // The rule must fit the first page of the file.
    if (constexpr std::size_t most_name_bytes = 1024; colon > most_name_bytes) {
        throw std::invalid_argument{"the name is longer than 1,024 bytes"};
    }
    return {std::string{text.substr(0, colon)}, parse_duration(text.substr(colon + 1))};
}

Mode parse_mode(std::string_view text) {
    const std::string word = lower_case(text);
    if (word == "sample" || word == "sampling") {
        return sampling_mode();
    }
    if (word != "trace" && word != "tracing") {
        throw std::invalid_argument{"it is neither trace nor sample"};
    }
    return nullptr;
}

std::string expand_path(std::string_view pattern, long process, int rank) {
    std::string path;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const std::string_view two = pattern.substr(at, 2);
        if (two == "%p" || two == "%r") {
            path += std::to_string(two == "%p" ? process : rank);
        } else {
            path += pattern[at];
        }
        at += two == "%p" || two == "%r" || two == "%%" ? 1U : 0U;
    }
    return path;
}

std::filesystem::path library_folder() {
    static const char in_library = 0;
    Dl_info library{};
    return std::filesystem::path{dladdr(&in_library, &library) != 0 ? library.dli_fname : ""}
        .parent_path();
}

Options with_environment(Options options) {
    static const auto clock = read_setting("TARE_CLOCK", parse_clock);
    static const auto memory_limit = read_setting("TARE_MEMORY_LIMIT", parse_memory_limit);
    static const auto when_full = read_setting("TARE_WHEN_FULL", parse_when_full);
    static const auto thread_usage = read_setting("TARE_THREAD_USAGE", parse_switch);
    options.thread_usage = options.thread_usage ? options.thread_usage : thread_usage;
    options.clock = options.clock ? options.clock : clock;
    options.memory_limit = options.memory_limit ? options.memory_limit : memory_limit;
    options.when_full = options.when_full ? options.when_full : when_full;
    return options;
}

Mode mode_from_environment() {
    // A plain pointer, as this may be called while the process exits.
    static const BackEnd* const mode =
        read_setting("TARE_MODE", parse_mode).value_or(nullptr).get();
    return {Mode{}, mode};
}

std::optional<int> snapshot_signal() {
    return read_setting("TARE_SNAPSHOT_SIGNAL", parse_snapshot_signal);
}

}  // namespace tare::detail
