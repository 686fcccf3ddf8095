#include "harness/live/live_run.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <set>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include "harness/live/program.hpp"
#include "harness/system/page_cache.hpp"
#include "harness/system/process.hpp"

namespace tare::harness {
namespace {

constexpr std::size_t least_pairs = 8;

double now_seconds() {
    return std::chrono::duration<double>{std::chrono::steady_clock::now().time_since_epoch()}
        .count();
}

/// Benchmarks that share their processes. The fewer they are, the closer in time a pair's halves
/// lie.
struct Batch {
    std::vector<std::string> names;
    std::array<bool, 2> in_side;
    std::size_t pairs = 0;
    double seconds = 0;
    bool is_done = false;
};

bool has_valgrind() {
    try {
        return run_process({"valgrind", "--version"}, {"/dev/null", "/dev/null"}).empty();
    } catch (const std::system_error&) {
        return false;
    }
}

class LiveRun {
public:
    LiveRun(const std::string& base, const std::string& next, const LiveOptions& options,
            const ShowProgress& show)
        : options_{options},
          show_{show},
          programs_{Program{base, options.arguments, most_seconds()},
                    Program{next, options.arguments, most_seconds()}} {}

    Sides run() && {
        make_batches();
        find_own_files();
        const double budget = options_.budget_seconds.value_or(
            std::max(10.0, 2.0 * static_cast<double>(benchmarks_)));
        const double began = now_seconds();
        for (Batch* batch = next_batch(); batch != nullptr; batch = next_batch()) {
            const double spent = now_seconds() - began;
            if (spent >= budget && (options_.budget_seconds || batch->pairs >= least_pairs)) {
                break;
            }
            show_(fmt::format("[{:.0f}/{:.0f} s] pair {} of {}", spent, budget, batch->pairs + 1,
                              batch->names.front()));
            run_pair(*batch);
        }
        for (const Batch& batch : batches_) {
            if (batch.pairs == 0) {
                sides_.unreached.insert(sides_.unreached.end(), batch.names.begin(),
                                        batch.names.end());
            }
        }
        count_instructions();
        return std::move(sides_);
    }

private:
    [[nodiscard]] double most_seconds() const {
        return options_.budget_seconds ? std::max(30.0, *options_.budget_seconds) : 600;
    }

    void make_batches() {
        show_("listing the benchmarks");
        const double began = now_seconds();
        const std::array listed{programs_[0].list(options_.filter),
                                programs_[1].list(options_.filter)};
        // A program that is slow to start gets more to do each time, so that not all goes on that.
        const double start_up = (now_seconds() - began) / 4;
        const auto size = static_cast<std::size_t>(std::clamp(start_up / 0.05, 1.0, 50.0));
        const std::array<std::set<std::string>, 2> has{
            {{listed[0].begin(), listed[0].end()}, {listed[1].begin(), listed[1].end()}}};
        for (const std::size_t side : {1U, 0U}) {
            for (const std::string& name : listed.at(side)) {
                const std::array in_side{has[0].contains(name), has[1].contains(name)};
                if (side == 0 && in_side[1]) {
                    continue;
                }
                if (batches_.empty() || batches_.back().names.size() >= size ||
                    batches_.back().in_side != in_side) {
                    batches_.push_back({{}, in_side});
                }
                batches_.back().names.push_back(name);
                ++benchmarks_;
            }
        }
        if (batches_.empty()) {
            throw std::runtime_error{
                fmt::format("--filter {}: it matches no benchmark of either program, or is no "
                            "regular expression",
                            options_.filter)};
        }
    }

    /// What both sides load cannot favour either.
    void find_own_files() {
        std::array files{programs_[0].files(), programs_[1].files()};
        std::ranges::for_each(files, std::ranges::sort);
        std::ranges::set_symmetric_difference(files[0], files[1], std::back_inserter(own_files_));
    }

    /// Round by round at first, and then so that each gets the same time. Never by how a row is
    /// turning out: to stop when a result looks clear would raise the false alarms.
    Batch* next_batch() {
        const auto next = std::ranges::min_element(batches_, {}, [](const Batch& batch) {
            return std::tuple{batch.is_done, std::min(batch.pairs, least_pairs),
                              batch.pairs < least_pairs ? 0 : batch.seconds};
        });
        return next->is_done ? nullptr : &*next;
    }

    void run_pair(Batch& batch) {
        const double began = now_seconds();
        // Two copies of one file can differ by several percent for as long as they stay in the same
        // physical pages. Moving them for each pair makes that noise, which the interval then
        // shows.
        std::ranges::shuffle(own_files_, random_);
        move_in_memory(own_files_, random_);
        const std::size_t first = random_() % 2;
        for (const std::size_t side : {first, 1 - first}) {
            if (batch.in_side.at(side)) {
                const Results& results = (side == 0 ? sides_.base : sides_.next)
                                             .emplace_back(programs_.at(side).run(batch.names));
                const bool all_failed =
                    std::ranges::none_of(results.entries, &std::string::empty, &Entry::error);
                batch.is_done = batch.is_done || all_failed;
            }
        }
        ++batch.pairs;
        batch.is_done = batch.is_done || !batch.in_side[1];
        batch.seconds += now_seconds() - began;
    }

    void count_instructions() {
        const auto is_ours = [](const Results& results) {
            return results.context.contains(context_key::format);
        };
        if (options_.skips_instructions || std::ranges::none_of(sides_.next, is_ours) ||
            !has_valgrind()) {
            return;
        }
        show_("counting instructions under Callgrind");
        constexpr std::size_t most_at_once = 12;
        for (const std::size_t side : {0U, 1U}) {
            std::vector<std::vector<std::string>> lots;
            for (const Batch& batch : batches_) {
                if (batch.in_side.at(side) && batch.pairs > 0) {
                    if (lots.empty() || lots.back().size() >= most_at_once) {
                        lots.emplace_back();
                    }
                    lots.back().insert(lots.back().end(), batch.names.begin(), batch.names.end());
                }
            }
            for (const std::vector<std::string>& names : lots) {
                (side == 0 ? sides_.base_counted : sides_.next_counted)
                    .push_back(programs_.at(side).run(names, {"--tare_instructions"}));
            }
        }
    }

    const LiveOptions& options_;
    const ShowProgress& show_;
    std::array<Program, 2> programs_;
    std::vector<Batch> batches_;
    std::vector<std::string> own_files_;
    std::size_t benchmarks_ = 0;
    std::mt19937 random_{std::random_device{}()};
    Sides sides_{{}, {}, true};
};

}  // namespace

Sides run_live(const std::string& base, const std::string& next, const LiveOptions& options,
               const ShowProgress& show) {
    return LiveRun{base, next, options, show}.run();
}

}  // namespace tare::harness
