#include "harness/live/batch.hpp"

#include <algorithm>
#include <cmath>

#include "harness/live/cold_start.hpp"

namespace tare::harness {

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
