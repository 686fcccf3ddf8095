#include <stdexcept>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"

namespace tare::harness {

std::vector<ShellLine> ExecArguments::lines_of(const std::vector<std::string>& commands) const {
    std::vector<ShellLine> lines;
    const auto next_of = [&](const char* flag, const std::vector<std::string>& values) {
        if (values.size() > 1 && values.size() != commands.size()) {
            throw std::runtime_error{
                fmt::format("{} is given {} times. Give it once, or once for each command", flag,
                            values.size())};
        }
        return values.empty() ? "" : values[lines.size() % values.size()];
    };
    for (const std::string& text : commands) {
        ShellLine line{text, next_of("--prepare", preparations), next_of("--in", folders)};
        lines.push_back(std::move(line));
    }
    return lines;
}

}  // namespace tare::harness
