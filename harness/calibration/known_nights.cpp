// Usage: known_nights [YEARS]
// Prints how often tare history check is right about simulated years, as a Markdown table.

#include <algorithm>
#include <iostream>

#include "harness/calibration/simulated_year.hpp"
#include "harness/history/review.hpp"

namespace tare::harness {
namespace {

constexpr double default_threshold = 0.03;

struct Tally {
    std::size_t open_at_the_end = 0;
    std::size_t checks = 0;
    std::size_t open_at_a_check = 0;
    std::size_t steps = 0;
    std::size_t placed = 0;
};

std::size_t open_regressions(const History& history) {
    return Review{history, default_threshold}.count(Standing::open);
}

void check_an_unchanged_year(const SimulatedYear& year, Tally& tally) {
    const History history = year.history();
    tally.open_at_the_end += open_regressions(history);
    for (std::size_t nights = 30; nights < SimulatedYear::nights; nights += 30) {
        ++tally.checks;
        tally.open_at_a_check += open_regressions(first_nights(history, nights));
    }
}

/// Every eleventh series gets a step, which includes one of those that flip.
void check_steps(SimulatedYear year, Tally& tally) {
    std::vector<std::pair<std::string, std::size_t>> steps;
    for (std::size_t index = 0; index < SimulatedYear::series; index += 11) {
        steps.emplace_back(SimulatedYear::name_of(index), year.add_step(index, 0.1));
    }
    const History whole = year.history();
    for (const auto& step : steps) {
        const auto is_the_step = [&](const Finding& finding) {
            return finding.standing == Standing::open && finding.series->name == step.first &&
                   finding.nights.first + 1 >= step.second &&
                   finding.nights.first <= step.second + 1;
        };
        const History history = first_nights(whole, step.second + 5);
        const Review review{history, default_threshold};
        ++tally.steps;
        tally.placed +=
            std::ranges::any_of(review.causes,
                                [&](const Cause& cause) {
                                    return std::ranges::any_of(cause.findings, is_the_step);
                                })
                ? 1U
                : 0U;
    }
}

void print_rates(unsigned years) {
    std::cout << "| Rows | Noise | False and open after a year | False and open at a monthly check "
                 "| 10% steps placed within five nights |\n|---|--:|--:|--:|--:|\n";
    for (const bool has_our_rows : {true, false}) {
        for (const double noise : {0.005, 0.01, 0.02}) {
            Tally tally;
            for (unsigned seed = 1; seed <= years; ++seed) {
                const SimulatedYear year{{has_our_rows, noise}, seed};
                check_an_unchanged_year(year, tally);
                check_steps(year, tally);
            }
            std::cout << fmt::format("| {} | {:g}% | {:.2f} | {:.2f} | {} of {} |\n",
                                     has_our_rows ? "Ours" : "Another program's", 100 * noise,
                                     static_cast<double>(tally.open_at_the_end) / years,
                                     static_cast<double>(tally.open_at_a_check) /
                                         static_cast<double>(tally.checks),
                                     tally.placed, tally.steps)
                      << std::flush;
        }
    }
}

}  // namespace
}  // namespace tare::harness

int main(int argc, char** argv) {
    try {
        tare::harness::print_rates(argc > 1 ? static_cast<unsigned>(std::max(1, std::stoi(argv[1])))
                                            : 30);
    } catch (const std::exception& error) {
        std::cerr << "known_nights: " << error.what() << '\n';
        return 2;
    }
}
