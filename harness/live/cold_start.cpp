#include "harness/live/cold_start.hpp"

#include <algorithm>
#include <cmath>

namespace tare::harness {
namespace {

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

}  // namespace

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

}  // namespace tare::harness
