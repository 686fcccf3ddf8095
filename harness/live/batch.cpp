#include "harness/live/batch.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace tare::harness {
namespace {

/// Google Benchmark's own minimum time, which a benchmark's author has seen it with.
constexpr double usual_seconds = 0.5;

// A benchmark may have a slow first iteration in every call, which no warm-up removes and a brief
// run mostly times. So one pair is a probe, which runs longer than those before it.
constexpr std::size_t pairs_before_probe = 2;
constexpr double probe_stretch = 4;
constexpr double cold_start_speed_up = 2.5;

bool is_timed(const Entry& entry) { return entry.error.empty() && entry.aggregate.empty(); }

double least_time_ns(std::span<const Results> processes, const std::string& name) {
    double least = no_figure;
    for (const Results& process : processes) {
        for (const Entry& entry : process.entries) {
            least = is_timed(entry) && entry.name == name ? std::fmin(least, entry.real_time_ns)
                                                          : least;
        }
    }
    return least;
}

}  // namespace

double Batch::probing_seconds() const {
    double longest = brief_seconds;
    for (const std::vector<Results>& side : results_) {
        for (const Results& process : side) {
            if (is_ours(process)) {
                return brief_seconds;
            }
            for (const Entry& entry : process.entries) {
                longest = std::fmax(
                    longest, is_timed(entry) ? entry.real_time_ns * entry.iterations / 1e9 : 0);
            }
        }
    }
    return std::min(usual_seconds, probe_stretch * longest);
}

void Batch::heed_probe() {
    for (const std::span<const Results> side : results_) {
        for (const std::string& name : names()) {
            if (!side.empty() && least_time_ns(side.first(side.size() - 1), name) >
                                     cold_start_speed_up * least_time_ns(side.last(1), name)) {
                task_.min_seconds = usual_seconds;
                task_.most_seconds = patience_.most_seconds;
                results_ = {};
                return;
            }
        }
    }
}

void Batch::drop_last_pair() {
    for (const std::size_t side : {0U, 1U}) {
        if (is_in(side)) {
            results(side).pop_back();
        }
    }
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
    if (results(1).size() == pairs_before_probe && task.min_seconds == brief_seconds) {
        task.min_seconds = probing_seconds();
    }
    std::array processes{programs[0].process_for(task), programs[1].process_for(task)};
    std::vector<std::size_t> sides{0, 1};
    std::erase_if(sides, [&](std::size_t side) { return !is_in(side); });
    while (!std::ranges::all_of(sides, [&](auto side) { return processes.at(side).has_ended(); })) {
        std::ranges::shuffle(sides, random);
        std::ranges::for_each(sides, [&](std::size_t side) { processes.at(side).take_turn(); });
    }

    bool has_failed = false;
    bool was_late = false;
    double longest_finished = no_figure;
    for (const std::size_t side : sides) {
        const Process& process = processes.at(side);
        results(side).push_back(programs.at(side).results_of(task, process));
        has_failed = has_failed || has_only_errors(results(side).back());
        was_late = was_late || process.was_late();
        longest_finished =
            std::fmax(longest_finished, process.was_late() ? no_figure : process.seconds());
    }
    // Only the other side can say that a process hangs, and is not just slow.
    constexpr double most_slowdown = 20;
    const double fair_seconds = std::fmin(patience_.most_seconds, most_slowdown * longest_finished);
    task_.most_seconds = std::max(task.most_seconds, fair_seconds);
    if (was_late && fair_seconds > 2 * task.most_seconds) {
        drop_last_pair();
        return false;
    }
    is_done_ = has_failed || !is_in(1);
    if (task.min_seconds != task_.min_seconds && !is_done_) {
        heed_probe();
    }
    return !has_failed;
}

std::vector<Batch> Batch::split() {
    std::vector<Batch> singles;
    if (names().size() > 1 && is_done_) {
        drop_last_pair();
        for (const std::string& name : names()) {
            singles.emplace_back(std::vector{name}, in_side_, patience_);
        }
    }
    return singles;
}

}  // namespace tare::harness
