#include "harness/live/live_run.hpp"

#include <sched.h>

#include <algorithm>
#include <list>
#include <optional>
#include <set>
#include <stdexcept>
#include <tuple>

#include <fmt/format.h>

#include "harness/judge/pooling.hpp"
#include "harness/live/batch.hpp"
#include "harness/live/placement.hpp"
#include "harness/live/program.hpp"
#include "harness/live/sustained_batch.hpp"
#include "harness/system/callgrind_profile.hpp"
#include "harness/system/flag_value.hpp"
#include "harness/system/stopwatch.hpp"

namespace tare::harness {
namespace {

/// The time that sustained runs may still take.
struct TimeLeft {
    /// Until the whole comparison must end.
    double seconds;
    /// The part of that which the short pairs have yet to use.
    double owed_to_short_pairs;
    /// The user set no budget. Then a run that must be made is made, even if there is no time left.
    bool may_overrun;
};

struct NextPair {
    SustainedBatch* batch;
    /// How long the pair may take.
    double seconds;
};

/// A batch's share of the time, among those that are as pressing.
double share_of(const SustainedBatch& batch, const std::vector<SustainedBatch*>& waiting) {
    std::size_t benchmarks = 0;
    for (const SustainedBatch* other : waiting) {
        benchmarks += other->is_pressing() == batch.is_pressing() ? other->names().size() : 0;
    }
    return static_cast<double>(batch.names().size()) / static_cast<double>(benchmarks);
}

/// Every batch gets a first pair before any gets a second. Absent if no more is wanted, or there
/// is no time for it.
std::optional<NextPair> next_sustained_pair(std::list<SustainedBatch>& batches,
                                            const TimeLeft& left) {
    std::vector<SustainedBatch*> waiting;
    for (SustainedBatch& batch : batches) {
        if (batch.wants_a_pair()) {
            waiting.push_back(&batch);
        }
    }
    std::ranges::stable_sort(waiting, {}, [](const SustainedBatch* batch) {
        return std::tuple{batch->pairs() > 0, !batch->is_pressing(), batch->pairs()};
    });
    for (SustainedBatch* batch : waiting) {
        const double seconds = left.seconds - (batch->is_pressing() ? 0 : left.owed_to_short_pairs);
        if (batch->least_cost() <= seconds ||
            (left.may_overrun && (batch->pairs() == 0 || batch->is_worth_an_overrun()))) {
            return NextPair{batch, seconds * share_of(*batch, waiting)};
        }
    }
    return std::nullopt;
}

constexpr std::size_t least_pairs = 8;

class LiveRun {
public:
    LiveRun(const std::string& base, const std::string& next, const LiveOptions& options,
            const ShowProgress& show)
        : options_{options},
          show_{show},
          programs_{Program{base, options.arguments}, Program{next, options.arguments}} {}

    Sides run() && {
        const auto benchmarks = static_cast<double>(make_batches());
        own_files_ = OwnFiles{{std::vector{programs_[0].path()}, {programs_[1].path()}}};
        budget_ = options_.limits.budget_seconds.value_or(std::max(10.0, 2 * benchmarks));
        // Sustained runs are set against the short pairs, so some of those come first.
        constexpr double first_share = 0.2;
        run_short_pairs(first_share * budget_);
        Sides sides{{}, {}, true};
        // The last pair may end late, and all must take at most twice the budget.
        constexpr double most_stretch = 1.9;
        const double most_seconds = most_stretch * std::max(budget_, short_seconds_);
        const double sustained_took = run_sustained_pairs(most_seconds - short_seconds_, sides);
        run_short_pairs(std::min(budget_, most_seconds - sustained_took));
        for (Batch& batch : batches_) {
            std::ranges::move(batch.results(0), std::back_inserter(sides.base));
            std::ranges::move(batch.results(1), std::back_inserter(sides.next));
        }
        for (const Batch& batch : batches_) {
            batch.keep_unexplained_failure(sides.base, sides.next);
        }
        sides.unreached = unreached(sides);
        if (!options_.skips_instructions && std::ranges::any_of(sides.next, is_ours) &&
            has_valgrind()) {
            show_("counting instructions under Callgrind");
            add_instructions(programs_[0], sides.base);
            add_instructions(programs_[1], sides.next);
        }
        return sides;
    }

private:
    /// Returns the number of benchmarks.
    std::size_t make_batches() {
        show_("listing the benchmarks");
        const double most_seconds = options_.limits.patience().most_seconds;
        // A filter among the programs' own arguments overrides ours, as their other flags do.
        const std::string filter =
            flag_value(options_.arguments, "benchmark_filter").value_or(options_.filter);
        const std::array listed{list_benchmarks(programs_[0], filter, most_seconds),
                                list_benchmarks(programs_[1], filter, most_seconds)};
        const std::array<std::set<std::string>, 2> has{
            {{listed[0].names.begin(), listed[0].names.end()},
             {listed[1].names.begin(), listed[1].names.end()}}};
        std::vector<std::string> names = listed[1].names;
        std::ranges::copy_if(listed[0].names, std::back_inserter(names),
                             [&](const std::string& name) { return !has[1].contains(name); });
        if (names.empty()) {
            throw std::runtime_error{
                fmt::format("--filter {}: it matches no benchmark of either program, or is no "
                            "regular expression",
                            filter)};
        }
        // A program that is slow to start gets more to do each time, so that not all goes on that.
        const double start_up = std::min(listed[0].start_up_seconds, listed[1].start_up_seconds);
        const auto size = static_cast<std::ptrdiff_t>(std::clamp(start_up / 0.05, 1.0, 50.0));
        const auto sides_of = [&](const std::string& name) {
            return std::array{has[0].contains(name), has[1].contains(name)};
        };
        for (auto first = names.begin(); first != names.end();) {
            const auto end =
                std::find_if(first, first + std::min(size, names.end() - first),
                             [&](const auto& name) { return sides_of(name) != sides_of(*first); });
            batches_.emplace_back(std::vector(first, end), sides_of(*first),
                                  options_.limits.patience());
            first = end;
        }
        return names.size();
    }

    /// Round by round at first, and then so that each gets the same time. Never by how a row is
    /// turning out: to stop when a result looks clear would raise the false alarms.
    std::list<Batch>::iterator next_batch() {
        const auto next = std::ranges::min_element(batches_, {}, [](Batch& batch) {
            const std::size_t pairs = batch.results(1).size();
            return std::tuple{batch.is_done(), std::min(pairs, least_pairs),
                              pairs < least_pairs ? 0 : batch.seconds};
        });
        return next->is_done() ? batches_.end() : next;
    }

    void run_short_pairs(double until_seconds) {
        for (auto batch = next_batch(); batch != batches_.end(); batch = next_batch()) {
            const std::size_t pairs = batch->results(1).size();
            if (short_seconds_ >= until_seconds &&
                (options_.limits.budget_seconds || pairs >= least_pairs)) {
                break;
            }
            show_(fmt::format("[{:.0f}/{:.0f} s] pair {} of {}", short_seconds_, budget_, pairs + 1,
                              batch->names().front()));
            const Stopwatch pairing;
            own_files_.move(random_);
            // A crash or a hang is not charged to the budget, which the other rows need.
            if (batch->run_pair(programs_, {sched_getcpu(), options_.wants_whole_tail}, random_)) {
                batch->seconds += pairing.seconds();
                short_seconds_ += pairing.seconds();
            } else {
                const std::vector<Batch> singles = batch->split();
                batches_.insert(std::next(batch), singles.begin(), singles.end());
            }
        }
    }

    /// Returns how long they took.
    double run_sustained_pairs(double most_seconds, Sides& sides) {
        std::list<SustainedBatch> sustained;
        for (Batch& batch : batches_) {
            if (!batch.is_done()) {
                sustained.emplace_back(batch);
            }
        }
        TimeLeft left{most_seconds, std::max(0.0, budget_ - short_seconds_),
                      !options_.limits.budget_seconds};
        while (const std::optional<NextPair> next = next_sustained_pair(sustained, left)) {
            show_(fmt::format("sustained pair {} of {}", next->batch->pairs() + 1,
                              next->batch->names().front()));
            own_files_.move(random_);
            left.seconds -= next->batch->run_pair(programs_, next->seconds, random_);
        }
        for (SustainedBatch& batch : sustained) {
            std::ranges::move(batch.results(0), std::back_inserter(sides.sustained_base));
            std::ranges::move(batch.results(1), std::back_inserter(sides.sustained_next));
        }
        return most_seconds - left.seconds;
    }

    [[nodiscard]] std::vector<std::string> unreached(const Sides& sides) const {
        std::set<std::string> seen;
        for (const std::vector<Results>* side : {&sides.base, &sides.next}) {
            for (const Results& process : *side) {
                std::ranges::transform(process.entries, std::inserter(seen, seen.end()),
                                       &Entry::name);
            }
        }
        std::vector<std::string> names;
        for (const Batch& batch : batches_) {
            std::ranges::copy_if(batch.names(), std::back_inserter(names),
                                 [&](const std::string& name) { return seen.insert(name).second; });
        }
        return names;
    }

    /// Other processes count them, since that is slow and needs doing only once.
    void add_instructions(Program& program, std::vector<Results>& processes) const {
        constexpr std::size_t most_at_once = 12;
        std::vector<Task> tasks;
        for (const Row& row : pool_rows(processes)) {
            if (row.is_measured()) {
                if (tasks.empty() || tasks.back().names.size() >= most_at_once) {
                    tasks.push_back({.names = {},
                                     .most_seconds = TimeLimits{}.patience().most_seconds,
                                     .turns = TurnTerms{sched_getcpu()},
                                     .flags = {"--tare_instructions"}});
                }
                tasks.back().names.push_back(row.name);
            }
        }
        std::map<std::string, double> counts;
        for (const Task& task : tasks) {
            for (const Row& row : pool_rows({program.run(task)})) {
                counts[row.name] = row[counter::instructions_per_range];
            }
        }
        for (Results& process : processes) {
            for (Entry& entry : process.entries) {
                if (const auto count = counts.find(entry.name); count != counts.end()) {
                    entry.counters[counter::instructions_per_range] = count->second;
                }
            }
        }
    }

    const LiveOptions& options_;
    const ShowProgress& show_;
    Programs programs_;
    std::list<Batch> batches_;
    double budget_ = 0;
    /// How much of the budget the short pairs have used.
    double short_seconds_ = 0;
    OwnFiles own_files_;
    std::mt19937 random_{std::random_device{}()};
};

}  // namespace

Sides run_live(const std::string& base, const std::string& next, const LiveOptions& options,
               const ShowProgress& show) {
    return LiveRun{base, next, options, show}.run();
}

}  // namespace tare::harness
