#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

#include "harness/stats/biweight.hpp"
#include "harness/stats/clock_step.hpp"
#include "harness/stats/estimate.hpp"
#include "harness/stats/spread.hpp"

namespace tare::harness {
namespace {

Estimate estimate_trimmed_mean(const std::vector<double>& samples) {
    const Uncertain mean = uncertain_trimmed_mean(samples);
    const double half = half_width(mean, tail_of_95);
    return {mean.value, mean.value - half, mean.value + half};
}

TEST(Estimate, MedianOfOddAndEvenCounts) {
    EXPECT_EQ(median({9, 1, 2}), 2);
    EXPECT_EQ(median({9, 1, 2, 4}), 3);
    EXPECT_THROW(median({}), std::invalid_argument);
}

TEST(Estimate, TheIntervalIsTheTextbookOne) {
    // Six are kept, with mean 5.5. Winsorised, the squares add up to 42.5, so the standard error is
    // sqrt(42.5 / 30); t at 97.5% with five degrees of freedom is 2.5706.
    const Estimate estimate = estimate_trimmed_mean({1, 2, 3, 4, 5, 6, 7, 8, 9, 1000});
    EXPECT_DOUBLE_EQ(estimate.value, 5.5);
    EXPECT_NEAR(estimate.high, 5.5 + 2.5706 * std::sqrt(42.5 / 30), 1e-3);
    EXPECT_NEAR(estimate.low, 5.5 - 2.5706 * std::sqrt(42.5 / 30), 1e-3);
}

TEST(Estimate, TheIntervalCoversTheTruthNineteenTimesInTwentyDespiteOutliers) {
    // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): it must repeat.
    std::mt19937 random{1};
    std::student_t_distribution<double> heavy_tailed{2};
    for (const std::size_t count : {10U, 40U}) {
        int covered = 0;
        for (int trial = 0; trial < 4000; ++trial) {
            std::vector<double> samples(count);
            std::ranges::generate(samples, [&] { return 20 + heavy_tailed(random); });
            const Estimate estimate = estimate_trimmed_mean(samples);
            covered += estimate.low <= 20 && 20 <= estimate.high ? 1 : 0;
        }
        EXPECT_NEAR(covered / 4000.0, 0.95, 0.02) << count;
    }
}

std::vector<double> shuffled_up_to(std::size_t count) {
    std::vector<double> samples(count);
    std::iota(samples.begin(), samples.end(), 1);
    std::ranges::shuffle(samples, std::mt19937{1});
    return samples;
}

TEST(Spread, QuantilesAreExact) {
    const Spread spread = spread_of(shuffled_up_to(10'000));
    EXPECT_EQ(spread.p50, 5'000);
    EXPECT_EQ(spread.p99, 9'900);
    EXPECT_EQ(spread.p999, 9'990);
    EXPECT_EQ(spread.max, 10'000);
    EXPECT_NEAR(spread.stddev, 10'000 / std::sqrt(12), 0.01);
}

TEST(Spread, GivesNoQuantileThatTheSampleIsTooSmallFor) {
    EXPECT_TRUE(std::isnan(spread_of(shuffled_up_to(4)).p50));
    EXPECT_EQ(spread_of(shuffled_up_to(5)).p50, 3);
    EXPECT_TRUE(std::isnan(spread_of(shuffled_up_to(298)).p99));
    EXPECT_EQ(spread_of(shuffled_up_to(299)).p99, 297);
    EXPECT_TRUE(std::isnan(spread_of(shuffled_up_to(2994)).p999));
    EXPECT_EQ(spread_of(shuffled_up_to(2995)).p999, 2993);
}

/// Reads a clock that advances by `step` ticks, at gaps of 200 to 300 ticks.
double step_found(double step) {
    // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): it must repeat.
    std::mt19937 random{1};
    std::uniform_real_distribution<double> gap{200, 300};
    std::vector<std::uint64_t> intervals;
    double time = 0;
    std::uint64_t last = 0;
    while (intervals.size() < 20'000) {
        time += gap(random);
        const auto reading = static_cast<std::uint64_t>(std::floor(time / step) * step);
        intervals.push_back(reading - last);
        last = reading;
    }
    return clock_step(intervals);
}

TEST(ClockStep, IsTheClocksOwnAndNotTheCostOfARead) {
    EXPECT_EQ(step_found(1), 1);
    EXPECT_EQ(step_found(26), 26);
    EXPECT_EQ(step_found(10.015), 10);
    EXPECT_EQ(step_found(1e6), 1e6);
    EXPECT_TRUE(std::isnan(step_found(1e12)));
}

TEST(Biweight, FindsTheCentreBesideAThirdOfWildSamplesAndItsIntervalHolds) {
    // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): it must repeat.
    std::mt19937 random{1};
    std::normal_distribution<double> noise;
    for (const std::size_t count : {8U, 20U, 50U}) {
        int misses = 0;
        std::vector<double> errors;
        for (int trial = 0; trial < 1000; ++trial) {
            std::vector<double> samples(count);
            for (std::size_t index = 0; index < count; ++index) {
                samples[index] = 3 + noise(random) * (index % 3 == 2 ? 30 : 1);
            }
            const Uncertain centre =
                biweight_centre(samples).value_or(uncertain_trimmed_mean(samples));
            misses += std::abs(centre.value - 3) > half_width(centre, tail_of_95) ? 1 : 0;
            errors.push_back(centre.error);
        }
        EXPECT_LT(misses, 70) << count;
        // The good samples alone would give about 1.2 / sqrt(count).
        EXPECT_LT(median(errors), 1.7 / std::sqrt(count)) << count;
    }
    EXPECT_FALSE(biweight_centre({1, 1, 1, 1, 1, 2, 3, 4}));
}

}  // namespace
}  // namespace tare::harness
