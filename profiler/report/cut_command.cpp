#include "profiler/report/cut_command.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include <fmt/format.h>

namespace tare::cli {
namespace {

/// Quotes `text` as one shell word.
std::string shell_word(const std::string& text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view{"+,-./:=@_%"}.find(static_cast<char>(letter)) !=
                   std::string_view::npos;
    };
    if (std::ranges::all_of(text, is_plain)) {
        return text;
    }
    std::string quoted = "'";
    for (const char letter : text) {
        quoted += letter == '\'' ? std::string{R"('\'')"} : std::string{letter};
    }
    return quoted + '\'';
}

}  // namespace

std::string command_to_cut(const std::vector<std::string>& paths, const detail::SlowCall& call) {
    std::string command = "tare merge";
    for (const std::string& path : paths) {
        command += ' ' + shell_word(path.starts_with('-') ? "./" + path : path);
    }
    std::string out = "slowest.json";
    for (int number = 2; std::filesystem::exists(out); ++number) {
        out = fmt::format("slowest-{}.json", number);
    }
    command += fmt::format(" -o {} --from {}ns --to {}ns", out, call.start_ns,
                           call.start_ns + call.measured_ns);
    if (call.descendants > most_for_a_viewer) {
        command += fmt::format(" --min-duration {}ns", call.measured_ns / 100'000);
    }
    return command;
}

}  // namespace tare::cli
