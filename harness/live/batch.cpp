#include "harness/live/batch.hpp"

#include <algorithm>
#include <cmath>

namespace tare::harness {
namespace {

/// Google Benchmark's own minimum time, which a benchmark's author has seen it with.
constexpr double usual_seconds = 0.5;

double least_time_ns(const std::vector<Results>& processes, const std::string& name) {
    double least = no_figure;
    for (const Results& process : processes) {
        for (const Entry& entry : process.entries) {
            if (entry.is_timed() && entry.name == name) {
                least = std::fmin(least, entry.real_time_ns);
            }
        }
    }
    return least;
}

/// For how long its longest benchmark was timed.
double timed_seconds(const Results& process) {
    double longest = brief_seconds;
    for (const Entry& entry : process.entries) {
        if (entry.is_timed()) {
            longest = std::fmax(longest, entry.timed_ns() / 1e9);
        }
    }
    return longest;
}

/// Whether a benchmark of `task` has a slow first iteration in every call, which no warm-up removes
/// and a brief run mostly times. `brief` is from one such run. It finds out by running longer ones.
bool starts_cold(Program& program, const Task& task, const Results& brief) {
    constexpr double stretch = 4;
    constexpr double least_speed_up = 2.5;
    constexpr int confirmations = 3;
    if (is_ours(brief) || timed_seconds(brief) >= usual_seconds) {
        return false;
    }
    Task longer = task;
    longer.min_seconds = std::min(usual_seconds, stretch * timed_seconds(brief));
    std::vector briefs{brief};
    const auto is_faster_in = [&](const Results& long_run) {
        return std::ranges::any_of(task.names, [&](const std::string& name) {
            return least_time_ns(briefs, name) > least_speed_up * least_time_ns({long_run}, name);
        });
    };
    // A shared machine can speed up as much by itself, but not for every long run and no brief one.
    for (int round = 0; round < confirmations; ++round) {
        if (round > 0) {
            briefs.push_back(program.run(task));
        }
        if (!is_faster_in(program.run(longer))) {
            return false;
        }
    }
    return true;
}

}  // namespace

void Batch::allow_for_cold_start(Programs& programs) {
    for (const std::size_t side : {0U, 1U}) {
        if (is_in(side) && starts_cold(programs.at(side), task_, results(side).front())) {
            task_.min_seconds = usual_seconds;
            task_.most_seconds = patience_.most_seconds;
            results_ = {};
            return;
        }
    }
}

std::array<Results, 2> Batch::take_last_pair() {
    std::array<Results, 2> pair;
    for (const std::size_t side : {0U, 1U}) {
        if (is_in(side)) {
            pair.at(side) = std::move(results(side).back());
            results(side).pop_back();
        }
    }
    return pair;
}

bool Batch::has_only_errors(const Results& process) const {
    return std::ranges::all_of(names(), [&](const std::string& name) {
        return std::ranges::any_of(process.entries, [&](const Entry& entry) {
            return entry.name == name && !entry.error.empty();
        });
    });
}

bool Batch::run_pair(Programs& programs, const TurnTerms& terms, std::mt19937& random) {
    Task task = task_;
    task.turns = terms;
    std::vector<std::size_t> sides{0, 1};
    std::erase_if(sides, [&](std::size_t side) { return !is_in(side); });
    std::array<Half, 2> halves = run_undisturbed(programs, task, sides, random);

    bool has_failed = false;
    bool was_late = false;
    double longest_finished = no_figure;
    for (const std::size_t side : sides) {
        Half& half = halves.at(side);
        results(side).push_back(std::move(half.results));
        was_late = was_late || half.was_late;
        if (has_only_errors(results(side).back())) {
            has_failed = true;
        } else {
            longest_finished = std::fmax(longest_finished, half.seconds);
        }
    }
    const double fair_seconds = patience_.beside(longest_finished);
    task_.most_seconds = std::max(task.most_seconds, fair_seconds);
    if (was_late && fair_seconds > task.most_seconds) {
        take_last_pair();
        return false;
    }
    is_done_ = has_failed || !is_in(1);
    if (!is_done_ && results(1).size() == 1 && task.min_seconds == brief_seconds) {
        allow_for_cold_start(programs);
    }
    return !has_failed;
}

std::vector<Batch> Batch::split() {
    std::vector<Batch> singles;
    if (names().size() > 1 && is_done_) {
        shared_failure_ = take_last_pair();
        for (const std::string& name : names()) {
            singles.emplace_back(std::vector{name}, in_side_, patience_);
        }
    }
    return singles;
}

void Batch::keep_unexplained_failure(std::vector<Results>& base, std::vector<Results>& next) const {
    const auto has_failed_here = [&](const Entry& entry) {
        return !entry.error.empty() && !entry.is_skipped &&
               std::ranges::count(names(), entry.name) > 0;
    };
    const auto has_a_failure = [&](const Results& process) {
        return std::ranges::any_of(process.entries, has_failed_here);
    };
    if ((has_a_failure(shared_failure_[0]) && std::ranges::none_of(base, has_a_failure)) ||
        (has_a_failure(shared_failure_[1]) && std::ranges::none_of(next, has_a_failure))) {
        base.push_back(shared_failure_[0]);
        next.push_back(shared_failure_[1]);
    }
}

}  // namespace tare::harness
