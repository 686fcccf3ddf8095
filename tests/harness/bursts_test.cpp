// Costs that come in bursts, between two builds. Every time here is made up.

#include <random>

#include <gmock/gmock.h>

#include "harness/judge/comparison.hpp"
#include "harness/judge/reports.hpp"
#include "tests/harness/made_up_run.hpp"

namespace tare::harness::bursts_test {

using testing::HasSubstr;

/// One process of a benchmark, beside a probe that usually takes 1,000 ns.
Results watched(double time_ns, double iterations, Surroundings surroundings = {{1000}}) {
    return {{},
            {{.name = "a",
              .aggregate = "",
              .error = "",
              .real_time_ns = time_ns,
              .counters = {},
              .cpu_time_ns = time_ns,
              .iterations = iterations,
              .surroundings = std::move(surroundings)}},
            {}};
}

/// Short pairs of 10 µs a call. In every other pair the probe takes twice as long, and the
/// benchmark `slowdown` times as long.
Sides short_pairs(double slowdown = 2) {
    Sides sides{{}, {}, true};
    for (int pair = 0; pair < 40; ++pair) {
        const bool is_slow = pair % 2 == 1;
        sides.base.push_back(
            watched(is_slow ? 1e4 * slowdown : 1e4, 200, {{is_slow ? 2000.0 : 1000.0}}));
    }
    sides.next = sides.base;
    return sides;
}

void add_sustained_pair(Sides& sides, Results base, Results next) {
    sides.sustained_base.push_back(std::move(base));
    sides.sustained_next.push_back(std::move(next));
}

TEST(Bursts, AMeanThatDoublesInBurstsIsSlowerAndItsFiguresAreTheMeans) {
    Sides sides = short_pairs();
    for (const double next_ns : {1.9e4, 2.1e4, 2e4, 2e4}) {
        add_sustained_pair(sides, watched(1e4, 7e4), watched(next_ns, 7e4));
    }
    const ComparedRow row = compare(sides, {}).rows.at(0);
    EXPECT_EQ(row.verdict, Verdict::slower);
    EXPECT_NEAR(row.change.value_or(Change{}).share.value, 1, 1e-6);
    EXPECT_NEAR(row.next / row.base, 2, 1e-6);
    EXPECT_THAT(row.note, HasSubstr("the cost comes in bursts"));

    std::swap(sides.sustained_base, sides.sustained_next);
    EXPECT_EQ(compare(sides, {}).rows.at(0).verdict, Verdict::faster);
}

/// The new side's steady work is 10% slower. The base's bursts add 10 µs to a call.
ComparedRow slower_between_bursts(double next_bursts_ns) {
    Sides sides = short_pairs();
    for (Results& process : sides.next) {
        process.entries[0].cpu_time_ns = process.entries[0].real_time_ns *= 1.1;
    }
    for (const double chance_ns : {-1e3, 1e3, 500.0, -500.0}) {
        add_sustained_pair(sides, watched(2e4 + chance_ns, 7e4),
                           watched(1.1e4 + next_bursts_ns - chance_ns, 7e4));
    }
    return compare(sides, {}).rows.at(0);
}

TEST(Bursts, ThatBothSidesHaveDoNotHideASmallSteadyRegression) {
    const ComparedRow row = slower_between_bursts(1e4);
    EXPECT_EQ(row.verdict, Verdict::slower);
    EXPECT_NEAR(row.next / row.base, 1.05, 1e-6);
    EXPECT_THAT(row.note, HasSubstr("short samples are slower"));
    EXPECT_GT(row.detectable_in_bursts, 0.05);
}

TEST(Bursts, ThatShrinkMakeUpForSlowerWorkBetweenThem) {
    EXPECT_EQ(slower_between_bursts(7e3).verdict, Verdict::inconclusive);
    EXPECT_EQ(slower_between_bursts(3e3).verdict, Verdict::faster);
}

TEST(Bursts, ThatOnlyTheBaseHasExcuseSlowerWorkOnlyIfTheMeanFalls) {
    const auto verdict_with = [](double base_bursts_ns) {
        Sides sides = short_pairs();
        for (Results& process : sides.next) {
            process.entries[0].cpu_time_ns = process.entries[0].real_time_ns *= 1.2;
        }
        for (const double chance_ns : {-500.0, 500.0, 500.0, -500.0}) {
            add_sustained_pair(sides, watched(1e4 + base_bursts_ns + chance_ns, 7e4),
                               watched(1.2e4 + 4 * chance_ns, 7e4));
        }
        return compare(sides, {}).rows.at(0).verdict;
    };
    EXPECT_EQ(verdict_with(1500), Verdict::slower);
    EXPECT_EQ(verdict_with(2500), Verdict::inconclusive);
}

TEST(Bursts, ASustainedRunThatTheMachineSlowedIsNoBurst) {
    // In half of its time the machine ran at half speed; or another program had half of the CPU.
    for (const Results& slowed :
         {watched(1e4 / 0.75, 7e4, {{1000, 2000}}), watched(2e4, 7e4, {{1000}, 0.5})}) {
        Sides sides = short_pairs();
        add_sustained_pair(sides, watched(1e4, 7e4), slowed);
        EXPECT_EQ(compare(sides, {}).rows.at(0).verdict, Verdict::same);
    }
}

/// The verdict on a row with UseManualTime(), whose short runs take 10 µs a call and each lose
/// `short_lost_share` of their time to other programs.
ComparedRow with_manual_time(double short_lost_share, const Results& base, const Results& next) {
    Sides sides{{}, {}, true};
    sides.base.assign(40, watched(1e4, 200, {{1000}, short_lost_share}));
    sides.next = sides.base;
    sides.sustained_base.assign(4, base);
    sides.sustained_next.assign(4, next);
    for (auto* processes :
         {&sides.base, &sides.next, &sides.sustained_base, &sides.sustained_next}) {
        for (Results& process : *processes) {
            process.entries[0].name += "/manual_time";
        }
    }
    return compare(sides, {}).rows.at(0);
}

TEST(Bursts, ABusyHostMakesUpNoneInADevicesTime) {
    const Results quiet = watched(1e4, 7e4);
    const Results busy = watched(1e4, 7e4, {{1000}, 0.5});
    for (const ComparedRow& row :
         {with_manual_time(0.5, quiet, quiet), with_manual_time(0, busy, busy),
          with_manual_time(0, busy, quiet), with_manual_time(0.5, quiet, busy)}) {
        EXPECT_EQ(row.verdict, Verdict::same);
        EXPECT_EQ(row.note, "");
    }
}

TEST(Bursts, ABusyHostHidesNoneInADevicesTime) {
    const ComparedRow row =
        with_manual_time(0, watched(1e4, 7e4, {{1000}, 0.25}), watched(2e4, 7e4, {{1000}, 0.5}));
    EXPECT_EQ(row.verdict, Verdict::slower);
    EXPECT_NEAR(row.next / row.base, 2, 1e-6);
}

TEST(Bursts, AManualTimeThatFollowsTheHostIsStillCorrected) {
    const Results slowed = watched(2e4, 7e4, {{1000}, 0.5});
    for (const Results& base : {slowed, watched(1e4, 7e4)}) {
        const ComparedRow row = with_manual_time(0, base, slowed);
        EXPECT_EQ(row.verdict, Verdict::same);
        EXPECT_EQ(row.note, "");
    }
}

TEST(Bursts, ASlowMachineIsNoExcuseForCodeThatDoesNotFollowItsSpeed) {
    Sides sides = short_pairs(1);
    for (int pair = 0; pair < 4; ++pair) {
        add_sustained_pair(sides, watched(1e4, 7e4), watched(2e4, 7e4, {{2000}}));
    }
    EXPECT_NEAR(compare(sides, {}).rows.at(0).change.value_or(Change{}).share.value, 1, 0.05);
}

TEST(Bursts, ANeighbourThatTheProbeMissesIsNoBurstIfTheShortPairsMetItToo) {
    Sides sides{{}, {}, true};
    for (int pair = 0; pair < 40; ++pair) {
        sides.base.push_back(watched(pair % 3 == 0 ? 1.5e4 : 1e4, 200));
    }
    sides.next = sides.base;
    for (int pair = 0; pair < 4; ++pair) {
        add_sustained_pair(sides, watched(1.1e4, 7e4), watched(1.3e4, 7e4));
    }
    const ComparedRow row = compare(sides, {}).rows.at(0);
    EXPECT_EQ(row.verdict, Verdict::same);
    EXPECT_GT(row.detectable_in_bursts, 0.2);
}

TEST(Bursts, OneRunThatDisagreesIsNeitherARegressionNorTheSame) {
    Sides sides = short_pairs();
    add_sustained_pair(sides, watched(1e4, 7e4), watched(2e4, 7e4));
    const ComparedRow row = compare(sides, {}).rows.at(0);
    EXPECT_EQ(row.verdict, Verdict::inconclusive);
    EXPECT_EQ(row.note, "may have bursts");
    EXPECT_GT(row.detectable_in_bursts, 1);
}

TEST(Bursts, UnchangedCodeWithBurstsAtRandomIsSeldomCalledSlower) {
    std::mt19937 random{1};
    const auto run_of_length = [&](double periods) {
        const int bursts = std::poisson_distribution{periods}(random);
        return watched(1e4 * (1 + bursts / periods), 5e4 * periods);
    };
    int slower = 0;
    for (int trial = 0; trial < 200; ++trial) {
        Sides sides = short_pairs();
        for (const double periods : {1.4, 1.7, 3.0, 6.0}) {
            add_sustained_pair(sides, run_of_length(periods), run_of_length(periods));
        }
        slower += compare(sides, {}).rows.at(0).verdict == Verdict::slower ? 1 : 0;
    }
    EXPECT_LE(slower, 10);
}

TEST(Bursts, WhatCouldBeMissedSaysHowSeldomACostMayCome) {
    Sides sides = short_pairs();
    EXPECT_EQ(what_could_be_missed(compare(sides, {})),
              "Could have missed 1.0%; any cost that comes less than once in 2.00 ms.");
    add_sustained_pair(sides, watched(1e4, 7e4), watched(1e4, 7e4));
    EXPECT_THAT(what_could_be_missed(compare(sides, {})),
                testing::MatchesRegex("Could have missed 1.0%; 5..% in bursts; any cost that comes "
                                      "less than once in 700 ms."));
}

TEST(Bursts, ACrashInASustainedRunFailsUnlessTheBaseCrashesToo) {
    Results crashed = watched(0, 0);
    crashed.entries[0].error = "the program ran out of memory";
    Sides sides = short_pairs();
    add_sustained_pair(sides, watched(1e4, 7e4), crashed);
    EXPECT_EQ(compare(sides, {}).rows.at(0).verdict, Verdict::failed);
    sides.sustained_base = {crashed};
    EXPECT_EQ(compare(sides, {}).rows.at(0).verdict, Verdict::same);
}

TEST(Bursts, AProfilerThatBeginsToStallIsSlowerByItsStall) {
    const auto process = [](double sustained_ns) {
        Entry entry = test::profiler("own/mine/s", 30);
        entry.counters.insert({{"sustained_ns", sustained_ns}, {"sustained_for_ns", 5.5e8}});
        return Results{{}, {entry}, {}};
    };
    const std::vector<Results> brief(10, {{}, {test::profiler("own/mine/s", 30)}, {}});
    Sides sides{brief, brief, true};
    for (const double next_ns : {128.0, 132.0, 130.0, 130.0}) {
        add_sustained_pair(sides, process(30), process(next_ns));
    }
    const ComparedRow row = compare(sides, {}).rows.at(0);
    EXPECT_EQ(row.verdict, Verdict::slower);
    EXPECT_NEAR(row.next - row.base, 100, 0.01);
}

}  // namespace tare::harness::bursts_test
