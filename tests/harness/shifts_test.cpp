// Steps and drift in single series whose truth is known.

#include "harness/stats/shifts.hpp"

#include <cmath>
#include <iostream>
#include <random>

#include <gmock/gmock.h>

namespace tare::harness {
namespace {

/// Histories of 100 series with 3% noise, in which 2% of the values are 15% to 100% too high.
class Synthetic {
public:
    explicit Synthetic(unsigned seed) : random_{seed} {}

    template <class Truth>
    std::vector<Shift> shifts(std::size_t nights, Truth truth) {
        std::vector<double> values(nights);
        for (std::size_t night = 0; night < nights; ++night) {
            const double outlier = uniform_(random_) < 0.02 ? 1.15 + 0.85 * uniform_(random_) : 1;
            values[night] = std::log(truth(night) * (1 + 0.03 * normal_(random_)) * outlier);
        }
        return find_shifts(values, 100, 0.005).shifts;
    }

    /// Of 100 series, each changed on a night from 100 to 169 and seen `since` nights on.
    template <class Truth, class IsRight>
    int found(std::size_t since, Truth truth, IsRight is_right) {
        int count = 0;
        for (int series = 0; series < 100; ++series) {
            const std::size_t at = 100 + random_() % 70;
            const std::vector<Shift> all =
                shifts(std::min<std::size_t>(200, at + since), [&](std::size_t night) {
                    return night < at ? 1 : truth(static_cast<double>(night - at + 1));
                });
            count +=
                all.size() == 1 && all[0].after > all[0].before && is_right(all[0], at) ? 1 : 0;
        }
        return count;
    }

private:
    std::mt19937 random_;
    std::normal_distribution<double> normal_;
    std::uniform_real_distribution<double> uniform_;
};

TEST(Detection, MeetsItsRatesOnSyntheticHistories) {
    for (unsigned seed = 1; seed <= 10; ++seed) {
        Synthetic made{seed};
        const auto step = [](double) { return 1.1; };
        const auto is_placed = [](const Shift& shift, std::size_t at) {
            return shift.first == shift.last && shift.first + 1 >= at && shift.first <= at + 1;
        };
        const int early = made.found(5, step, is_placed);
        const int late = made.found(200, step, is_placed);
        const int drifts = made.found(
            30, [](double nights) { return std::pow(1.01, nights); },
            [](const Shift& shift, std::size_t) { return shift.last > shift.first; });
        std::size_t false_changes = 0;
        for (int series = 0; series < 100; ++series) {
            false_changes += made.shifts(200, [](std::size_t) { return 1.0; }).size();
        }
        std::cout << "seed " << seed << ", of 100: steps placed after 5 nights " << early
                  << ", and at night 200 " << late << "; drift after 30 nights " << drifts
                  << "; false changes " << false_changes << '\n';
        EXPECT_GE(std::min(early, late), 80);
        EXPECT_GE(drifts, 95);
        EXPECT_LE(false_changes, 1U);
    }
}

TEST(Detection, DriftIsFoundHoweverSteepOrQuiet) {
    for (const double nightly : {1.01, 1.05, 1.3}) {
        std::vector<double> values(50);
        for (std::size_t night = 20; night < values.size(); ++night) {
            values[night] = values[night - 1] + std::log(nightly);
        }
        const std::vector<Shift> shifts = find_shifts(values, 1, 0.005).shifts;
        ASSERT_EQ(shifts.size(), 1U) << nightly;
        EXPECT_NEAR(static_cast<double>(shifts[0].first), 20, 1);
        EXPECT_GT(shifts[0].after, 26 * std::log(nightly));
    }
}

}  // namespace
}  // namespace tare::harness
