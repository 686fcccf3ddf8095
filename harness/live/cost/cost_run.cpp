#include "harness/live/cost/cost_run.hpp"

#include <algorithm>
#include <filesystem>
#include <list>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/system/stopwatch.hpp"

namespace tare::harness {
namespace {

std::set<std::string> files_here() {
    std::set<std::string> names;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator{".", unreadable}) {
        names.insert(entry.path().filename());
    }
    return names;
}

class CostRounds {
public:
    CostRounds(const CostOptions& options, const std::vector<CostVariant>& variants,
               const ShowProgress& show)
        : options_{options}, show_{show} {
        for (const CostVariant& variant : variants) {
            runners_.emplace_back(variant, options.command, options.preparation);
        }
    }

    CostRuns run() && {
        warm_up();
        const std::set<std::string> files_before = files_here();
        take_rounds();
        warn_of_new_files(files_before);
        CostRuns runs{{}, std::move(warnings_)};
        for (VariantRunner& runner : runners_) {
            runs.variants.push_back(std::move(runner.runs));
        }
        return runs;
    }

private:
    /// One run with no profiler sets the timeout, and a traced one shows whether there are ranges.
    /// Neither is kept.
    void warm_up() {
        const auto first_sample = [&](VariantRunner& runner) {
            take_turn(runner, 0);
            const std::vector<CostSample> samples = std::exchange(runner.runs.samples, {});
            runner.runs.shares = {};
            return runner.runs.failure.empty() ? std::optional{samples.front()} : std::nullopt;
        };
        if (const std::optional<CostSample> bare = first_sample(runners_.front())) {
            // A profiler may slow a program far more than a change of its code does.
            constexpr double allowance = 5;
            timeout_seconds_ =
                options_.limits.patience().beside(allowance * bare->usage.wall_ns / 1e9);
        }
        const std::optional<CostSample> traced = first_sample(*std::ranges::find(
            runners_, CostVariant::Kind::tracing,
            [](const VariantRunner& runner) { return runner.runs.variant.kind; }));
        if (traced && traced->ranges == 0) {
            runners_.remove_if(
                [](const VariantRunner& runner) { return runner.runs.variant.is_recorded(); });
        }
    }

    void take_rounds() {
        constexpr double usual_budget_seconds = 45;
        const std::optional<double> given = options_.limits.budget_seconds;
        const std::size_t least_rounds = given ? 2 : 3;
        // With nothing to compare, a few rounds show the jitter.
        const std::size_t most_rounds = runners_.size() == 1 ? 10 : given ? 1000 : 100;
        std::vector<std::reference_wrapper<VariantRunner>> order{runners_.begin(), runners_.end()};
        std::random_device random;
        double round_seconds = 0;
        for (std::size_t round = 1;
             round <= least_rounds ||
             (round <= most_rounds &&
              all_.seconds() + round_seconds < given.value_or(usual_budget_seconds));
             ++round) {
            const Stopwatch this_round;
            std::ranges::shuffle(order, random);
            for (VariantRunner& runner : order) {
                take_turn(runner, round);
            }
            round_seconds = this_round.seconds();
        }
    }

    void take_turn(VariantRunner& runner, std::size_t round) {
        const VariantRuns& runs = runner.runs;
        if (!runs.failure.empty()) {
            return;
        }
        show_(fmt::format("[{:.0f} s] round {}: {}", all_.seconds(), round, runs.variant.name));
        runner.run(round, timeout_seconds_, warnings_);
        if (!runs.failure.empty() && runs.variant.kind == CostVariant::Kind::off) {
            throw std::runtime_error{fmt::format("with no profiler, \"{}\" {}",
                                                 fmt::join(options_.command, " "), runs.failure)};
        }
    }

    /// They are not removed, since nothing shows whose they are.
    void warn_of_new_files(const std::set<std::string>& before) {
        constexpr std::size_t most_named = 5;
        std::vector<std::string> added;
        std::ranges::set_difference(files_here(), before, std::back_inserter(added));
        if (added.empty() || runners_.back().runs.variant.prefix.empty()) {
            return;
        }
        if (added.size() > most_named) {
            added.resize(most_named);
            added.emplace_back("and more");
        }
        warnings_.insert(fmt::format(
            "this folder has new files: {}. A profiler's output is removed if it goes to $TMPDIR.",
            fmt::join(added, ", ")));
    }

    const CostOptions& options_;
    const ShowProgress& show_;
    std::list<VariantRunner> runners_;
    Stopwatch all_;
    double timeout_seconds_ = options_.limits.patience().most_seconds;
    std::set<std::string> warnings_;
};

}  // namespace

CostRuns measure_cost(const CostOptions& options, const std::vector<CostVariant>& variants,
                      const ShowProgress& show) {
    return CostRounds{options, variants, show}.run();
}

}  // namespace tare::harness
