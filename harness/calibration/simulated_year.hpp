#pragma once

#include <cmath>
#include <random>
#include <vector>

#include <fmt/format.h>

#include "harness/history/history.hpp"
#include "harness/runs/overhead.hpp"

namespace tare::harness {

struct Conditions {
    /// Rows of bench_profiler, which have a floor and a baseline, or else of any other program.
    bool has_our_rows;
    /// The scale of each value's noise, which follows Student's t with three degrees of freedom. So
    /// its standard deviation is 1.7 times this.
    double noise;
};

/// A year of 100 series on a shared runner. About once a month the runner is 20% to 40% slower or
/// faster for 1 to 10 nights, which moves each series by its own share of that, give or take 10%.
/// One series in ten flips between two levels 15% to 30% apart, every 4 to 16 nights.
class SimulatedYear {
public:
    static constexpr std::size_t nights = 365;
    static constexpr std::size_t series = 100;

    SimulatedYear(Conditions conditions, unsigned seed) : conditions_{conditions}, random_{seed} {
        std::vector<double> runner;
        while (runner.size() < nights) {
            runner.resize(runner.size() + 1 +
                          std::geometric_distribution<std::size_t>{1.0 / 25}(random_));
            const double share = between(0.2, 0.4) * (count_between(0, 1) == 0 ? 1 : -1);
            runner.resize(runner.size() + count_between(1, 10), std::log1p(share));
        }
        floor_ = course(runner, 20);
        for (std::size_t index = 0; index < scenarios; ++index) {
            baselines_.push_back(course(runner, 40));
        }
        for (std::size_t index = 0; index < series; ++index) {
            times_.push_back(course(runner, between(20, 60)));
            if (index % 10 == 9) {
                add_flips(times_.back());
            }
        }
    }

    static std::string name_of(std::size_t index) {
        return fmt::format("family/variant_{}/scenario_{}", index / scenarios, index % scenarios);
    }

    /// Makes the series that much slower from a night after the first two months. Returns the
    /// night.
    std::size_t add_step(std::size_t index, double share) {
        const std::size_t first = count_between(60, nights - 6);
        for (std::size_t night = first; night < nights; ++night) {
            times_[index][night] *= 1 + share;
        }
        return first;
    }

    [[nodiscard]] History history() const {
        HistoryBuilder builder;
        for (std::size_t night = 0; night < nights; ++night) {
            Results results{{{context_key::cpu_model, "Simulated CPU"}}, {}, {}};
            for (std::size_t index = 0; index < series; ++index) {
                results.entries.push_back(entry(index, night));
            }
            const Date date =
                std::chrono::sys_days{std::chrono::year{2025} / 1 / 1} + std::chrono::days{night};
            builder.add(make_record({results}, fmt::format("night-{}", night), format_date(date)));
        }
        return std::move(builder).finish();
    }

private:
    static constexpr std::size_t scenarios = 5;

    double between(double low, double high) {
        return std::uniform_real_distribution{low, high}(random_);
    }

    std::size_t count_between(std::size_t low, std::size_t high) {
        return std::uniform_int_distribution{low, high}(random_);
    }

    std::vector<double> course(const std::vector<double>& runner, double level) {
        const double share = std::normal_distribution{1.0, 0.1}(random_);
        std::student_t_distribution noise{3.0};
        std::vector<double> values(nights);
        for (std::size_t night = 0; night < nights; ++night) {
            values[night] =
                level * std::exp(share * runner[night] + conditions_.noise * noise(random_));
        }
        return values;
    }

    void add_flips(std::vector<double>& values) {
        const double gap = between(0.15, 0.3);
        bool is_high = count_between(0, 1) == 1;
        for (std::size_t night = 0; night < nights; is_high = !is_high) {
            for (std::size_t left = count_between(4, 16); left > 0 && night < nights; --left) {
                values[night++] *= is_high ? 1 + gap : 1;
            }
        }
    }

    [[nodiscard]] Entry entry(std::size_t index, std::size_t night) const {
        Entry made;
        made.name = name_of(index);
        made.real_time_ns = times_[index][night];
        if (conditions_.has_our_rows) {
            made.counters = {{counter::ranges, 1},
                             {counter::floor_ns, floor_[night]},
                             {counter::baseline_ns, baselines_[index % scenarios][night]}};
            set_overhead(made.counters, {made.real_time_ns}, 0.02 * made.real_time_ns);
        }
        return made;
    }

    Conditions conditions_;
    std::mt19937 random_;
    // Each has a value for every night.
    std::vector<double> floor_;
    std::vector<std::vector<double>> baselines_;
    std::vector<std::vector<double>> times_;
};

/// The history as it was when it had that many nights.
inline History first_nights(History history, std::size_t count) {
    history.nights.resize(count);
    history.newest_nights = {count - 1};
    for (Series& series : history.series) {
        series.lines.front().samples.resize(count);
    }
    return history;
}

}  // namespace tare::harness
