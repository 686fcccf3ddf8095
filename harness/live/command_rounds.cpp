#include "harness/live/command_rounds.hpp"

#include <list>

#include <fmt/format.h>

#include "harness/live/placement.hpp"
#include "harness/system/stopwatch.hpp"

namespace tare::harness {

std::vector<Results> run_in_rounds(const std::vector<ShellLine>& lines,
                                   const std::vector<std::string>& names, const TimeLimits& limits,
                                   const ShowProgress& show) {
    struct Runner {
        Runner(const ShellLine& line, std::string title) : command{line}, name{std::move(title)} {}

        Command command;
        std::string name;
        OwnFiles files;
    };
    std::list<Runner> runners;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        runners.emplace_back(lines[index], names[index]);
    }
    constexpr double usual_seconds_each = 10;
    constexpr std::size_t most_rounds = 1000;
    const double budget =
        limits.budget_seconds.value_or(usual_seconds_each * static_cast<double>(lines.size()));
    const std::size_t least_rounds = limits.budget_seconds ? 1 : 5;
    std::mt19937 random{std::random_device{}()};
    std::vector<Results> processes;
    const Stopwatch all;
    for (std::size_t round = 0;
         round <= least_rounds || (round <= most_rounds && all.seconds() < budget); ++round) {
        show(fmt::format("[{:.0f}/{:.0f} s] round {}", all.seconds(), budget, round));
        runners.remove_if([&](Runner& runner) {
            runner.files.move(random);
            const CommandRun run = runner.command.run(limits.patience().most_seconds);
            if (round > 0 || !run.failure.empty()) {
                processes.push_back(run.as_process(runner.name, runner.command.line().text));
            } else {
                runner.files = OwnFiles{{runner.command.executables(), {}}};
            }
            return !run.failure.empty();
        });
    }
    return processes;
}

}  // namespace tare::harness
