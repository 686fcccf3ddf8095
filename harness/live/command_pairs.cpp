#include "harness/live/command_pairs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/judge/command_runs.hpp"
#include "harness/judge/pooling.hpp"
#include "harness/live/placement.hpp"
#include "harness/system/cpu_model.hpp"
#include "harness/system/stopwatch.hpp"

namespace tare::harness {
namespace {

using RunPair = std::array<CommandRun, 2>;

bool has_failed(const RunPair& runs) {
    return !runs[0].failure.empty() || !runs[1].failure.empty();
}

class CommandComparison {
public:
    CommandComparison(const CommandPair& pair, const TimeLimits& limits, const ShowProgress& show)
        : name_{pair.name},
          limits_{limits},
          show_{show},
          commands_{Command{pair.lines[0]}, Command{pair.lines[1]}} {}

    Sides run(const Metric& metric) && {
        constexpr double usual_budget_seconds = 10;
        const double budget = limits_.budget_seconds.value_or(usual_budget_seconds);
        if (warm_up()) {
            // Only now, since a preparation may have built them.
            own_files_ = OwnFiles{{commands_[0].executables(), commands_[1].executables()}};
            if (run_pairs(budget) && wants_more_runs(metric, pool_rows(sides_.base).front(),
                                                     pool_rows(sides_.next).front())) {
                run_pairs(2 * budget);
            }
        }
        sides_.next.front().context[context_key::cpu_model] = this_cpu_model();
        return std::move(sides_);
    }

private:
    /// One pair fills the caches and sets the timeout. It is kept only if it fails. Returns whether
    /// both commands succeeded.
    bool warm_up() {
        show_("warming up");
        RunPair runs = run_pair();
        const auto is_wrong = [](const CommandRun& run) {
            return !run.failure.empty() && !run.was_late;
        };
        double longest_finished = no_figure;
        for (const CommandRun& run : runs) {
            longest_finished =
                std::fmax(longest_finished, run.was_late ? no_figure : run.seconds());
        }
        const double first_timeout =
            std::exchange(timeout_seconds_, limits_.patience().beside(longest_finished));
        if (has_failed(runs) && std::ranges::none_of(runs, is_wrong) &&
            timeout_seconds_ > first_timeout) {
            runs = run_pair();
        }
        if (has_failed(runs)) {
            keep(runs);
        }
        return !has_failed(runs);
    }

    /// Returns whether every run succeeded.
    bool run_pairs(double until_seconds) {
        // More would show nothing new, and their figures would add to a command's peak memory.
        constexpr std::size_t most_pairs = 1000;
        const std::size_t least_pairs = limits_.budget_seconds ? 1 : 8;
        while (sides_.next.size() < least_pairs ||
               (seconds_ < until_seconds && sides_.next.size() < most_pairs)) {
            show_(fmt::format("[{:.0f}/{:.0f} s] pair {}", seconds_, until_seconds,
                              sides_.next.size() + 1));
            const Stopwatch pairing;
            const RunPair runs = run_pair();
            seconds_ += pairing.seconds();
            keep(runs);
            if (has_failed(runs)) {
                return false;
            }
        }
        return true;
    }

    RunPair run_pair() {
        own_files_.move(random_);
        RunPair runs{};
        const std::size_t first = random_() % 2;
        for (const std::size_t side : {first, 1 - first}) {
            runs.at(side) = commands_.at(side).run(timeout_seconds_);
        }
        return runs;
    }

    void keep(const RunPair& runs) {
        sides_.base.push_back(runs[0].as_process(name_, commands_[0].line().text));
        sides_.next.push_back(runs[1].as_process(name_, commands_[1].line().text));
    }

    std::string name_;
    const TimeLimits& limits_;
    const ShowProgress& show_;
    std::array<Command, 2> commands_;
    OwnFiles own_files_;
    double timeout_seconds_ = limits_.patience().least_seconds;
    /// How much of the budget the pairs have used.
    double seconds_ = 0;
    Sides sides_{.base = {}, .next = {}, .paired = true, .are_commands = true};
    std::mt19937 random_{std::random_device{}()};
};

}  // namespace

Sides run_commands(const CommandPair& pair, const std::string& metric, const TimeLimits& limits,
                   const ShowProgress& show) {
    return CommandComparison{pair, limits, show}.run(command_metric(metric));
}

}  // namespace tare::harness
