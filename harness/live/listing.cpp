#include <algorithm>
#include <set>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/live/program.hpp"
#include "harness/system/stopwatch.hpp"

namespace tare::harness {
namespace {

std::vector<std::string> filled_lines(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream{text};
    for (std::string line; std::getline(stream, line);) {
        if (!line.empty()) {
            lines.push_back(line);
        }
    }
    return lines;
}

/// Tells a program's names from its logging, which comes before and after them on the same stream,
/// may change from run to run, and may share a line with the first name. Where that is in doubt,
/// the program itself is asked.
class Lister {
public:
    Lister(Program& program, double most_seconds)
        : program_{program},
          most_seconds_{most_seconds},
          logged_{program.list("^$", most_seconds).text} {}

    std::vector<std::string> names_in(const std::string& listing) {
        std::vector<std::string> lines = filled_lines(listing);
        if (logged_.empty()) {
            return lines;
        }
        const std::vector<std::string> logged = filled_lines(logged_);
        const auto has_name = [&](const std::string& line) {
            return std::ranges::count(logged, line) == 0 && ends_in_name(line, longest_lead(line));
        };
        lines.erase(lines.begin(), std::ranges::find_if(lines, has_name));
        while (lines.size() > 1 && !has_name(lines.back())) {
            lines.pop_back();
        }
        if (!lines.empty() && !ends_in_name(lines.front(), 0)) {
            std::string& first = lines.front();
            std::size_t too_little = 0;
            std::size_t enough = longest_lead(first);
            while (enough - too_little > 1) {
                const std::size_t middle = (too_little + enough) / 2;
                (ends_in_name(first, middle) ? enough : too_little) = middle;
            }
            first.erase(0, enough);
        }
        return lines;
    }

    /// Each name that it lists adds a line end.
    [[nodiscard]] bool has_names(const Program::Printed& printed) const {
        return printed.failure.empty() &&
               std::ranges::count(printed.text, '\n') > std::ranges::count(logged_, '\n');
    }

private:
    static std::size_t longest_lead(const std::string& line) {
        constexpr std::size_t most = 1000;
        return std::min(line.size() - 1, most);
    }

    /// Whether `line` is a name once up to `lead` characters are taken off its front.
    bool ends_in_name(const std::string& line, std::size_t lead) {
        std::string pattern = '^' + std::string(lead, '(');
        for (const char character : line.substr(0, lead)) {
            pattern += literal_pattern({&character, 1}) + ")?";
        }
        pattern += literal_pattern(line.substr(lead)) + '$';
        return has_names(program_.list(pattern, most_seconds_));
    }

    Program& program_;
    double most_seconds_;
    /// What it prints when nothing matches.
    std::string logged_;
};

}  // namespace

Listing list_benchmarks(Program& program, const std::string& filter, double most_seconds) {
    Lister lister{program, most_seconds};
    const Stopwatch listing_time;
    const Program::Printed selected = program.list(filter, most_seconds);
    const double took_seconds = listing_time.seconds();
    if (!lister.has_names(selected)) {
        if (const Program::Printed all = program.list(".", most_seconds); !lister.has_names(all)) {
            throw std::runtime_error{fmt::format(
                "{}: it {} when asked for its benchmarks. Is it a Google Benchmark program?",
                program.path(), all.failure.empty() ? "named none" : all.failure)};
        }
        return {{}, took_seconds};
    }
    std::vector<std::string> names = lister.names_in(selected.text);
    // Benchmarks that share a name run together.
    std::set<std::string> seen;
    std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
    return {std::move(names), took_seconds};
}

}  // namespace tare::harness
