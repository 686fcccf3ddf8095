// Verdicts on made-up measurements, whose truth is known.

#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "harness/judge/reports.hpp"
#include "profiler/render/format.hpp"
#include "tests/harness/made_up_run.hpp"

namespace tare::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Entry timed(const std::string& name, double time, const std::string& aggregate = "") {
    Entry made;
    made.name = name;
    made.real_time_ns = time;
    made.aggregate = aggregate;
    made.iterations = 10;
    return made;
}

/// One process with these repetitions of the benchmark "a".
Results process(const std::vector<double>& times, Context context = {}) {
    Results results{std::move(context), {}, {}};
    for (const double time : times) {
        results.entries.push_back(timed("a", time));
    }
    return results;
}

ComparedRow only_row(const Results& base, const Results& next, const CompareOptions& options = {}) {
    return compare({{base}, {next}}, options).rows.at(0);
}

std::vector<std::string> verdicts(const Comparison& comparison) {
    std::vector<std::string> all;
    all.reserve(comparison.rows.size());
    for (const ComparedRow& row : comparison.rows) {
        all.push_back(row.name + ' ' + name_of(row.verdict));
    }
    return all;
}

class Noise {
public:
    /// Each benchmark's time is 100 ns, give or take `spread`. The first takes `factor` as long.
    std::vector<Results> side(int processes, int benchmarks, int repetitions, double spread,
                              double factor = 1) {
        std::vector<Results> made(static_cast<std::size_t>(processes));
        for (Results& results : made) {
            for (int index = 0; index < benchmarks * repetitions; ++index) {
                const double time = 100 * std::exp(spread * normal_(random_));
                results.entries.push_back(timed(std::to_string(index % benchmarks),
                                                index % benchmarks == 0 ? time * factor : time));
            }
        }
        return made;
    }

private:
    std::mt19937 random_{1};
    std::normal_distribution<double> normal_;
};

auto count(const Comparison& comparison, Verdict verdict) {
    return std::ranges::count(comparison.rows, verdict, &ComparedRow::verdict);
}

TEST(Compare, FalseAlarmsAreAsRareAsStated) {
    Noise noise;
    for (const bool paired : {false, true}) {
        int alarms = 0;
        for (int trial = 0; trial < 1000; ++trial) {
            alarms +=
                count(compare({noise.side(12, 10, 1, 0.1), noise.side(12, 10, 1, 0.1), paired}, {}),
                      Verdict::slower) > 0
                    ? 1
                    : 0;
        }
        EXPECT_TRUE(alarms > 0 && alarms <= 20) << alarms;
    }
}

TEST(Compare, OfManyNoisyBenchmarksOnlyTheRealRegressionFails) {
    Noise noise;
    for (const int processes : {1, 2, 5, 10}) {
        const int repetitions = processes == 1 ? 5 : 1;
        const Comparison comparison = compare({noise.side(processes, 201, repetitions, 0.03),
                                               noise.side(processes, 201, repetitions, 0.03, 1.3)},
                                              {});
        EXPECT_EQ(comparison.rows[0].verdict, Verdict::slower) << processes;
        EXPECT_EQ(count(comparison, Verdict::inconclusive), 200);
    }
}

TEST(Compare, TightRepetitionsDoNotRuleOutDrift) {
    const Sides sides{{process({100, 100.1, 99.9})}, {process({115, 115.1, 114.9})}};
    const Comparison comparison = compare(sides, {});
    EXPECT_THAT(verdicts(comparison), ElementsAre("a inconclusive"));
    EXPECT_NEAR(comparison.rows[0].change.value_or(Change{}).detectable, 0.2, 0.001);
    EXPECT_THAT(comparison.warnings, ElementsAre(HasSubstr("margin of 20%")));
    EXPECT_THAT(verdicts(compare(sides, {0.01, 0.05, ""})), ElementsAre("a slower"));
}

TEST(Compare, SameNeedsEvidence) {
    Noise noise;
    EXPECT_EQ(count(compare({noise.side(30, 1, 1, 0.002), noise.side(30, 1, 1, 0.002, 1.005)}, {}),
                    Verdict::same),
              1);
    EXPECT_EQ(count(compare({noise.side(30, 1, 1, 0.1), noise.side(30, 1, 1, 0.1)}, {}),
                    Verdict::inconclusive),
              1);
}

TEST(Compare, PairingCancelsWhatBothSidesShare) {
    Sides sides{{}, {}, true};
    for (const double pace : {100, 180, 130, 250, 90, 160, 300, 120}) {
        sides.base.push_back(process({pace}));
        sides.next.push_back(process({pace * 1.02}));
    }
    EXPECT_THAT(verdicts(compare(sides, {})), ElementsAre("a slower"));
    sides.paired = false;
    EXPECT_THAT(verdicts(compare(sides, {})), ElementsAre("a inconclusive"));
}

TEST(Compare, AnyProgramsBaseNewAndChangeAgreeWhereTheirMediansWouldNot) {
    // The new side is 2% slower, and met a slow spell twice more often.
    Sides sides{{}, {}, true};
    for (int pair = 0; pair < 15; ++pair) {
        sides.base.push_back(process({pair < 7 ? 200.0 : 100.0}));
        sides.next.push_back(process({pair < 9 ? 204.0 : 102.0}));
    }
    const ComparedRow row = compare(sides, {}).rows.at(0);
    EXPECT_NEAR(row.change.value_or(Change{}).share.value, 0.02, 1e-9);
    EXPECT_NEAR(row.next / row.base, 1.02, 1e-9);
}

TEST(Compare, PairsThatKnowThatTheyWereDisturbedDoNotDrownTheOthers) {
    // Each was off by about its own error. The truth is +0.22.
    std::vector<Uncertain> next{{-1.5, 1, 5}, {-0.9, 1, 5}, {1.4, 1, 5}};
    for (const double value : {0.19, 0.25, 0.22, 0.2, 0.24}) {
        next.push_back({value, 0.03, 5});
    }
    const Evidence evidence = weigh(std::vector<Uncertain>(next.size()), next, true);
    EXPECT_NEAR(evidence.difference.value, 0.22, 1e-9);
    EXPECT_EQ(judge_change(evidence, 8, 0.01, 0).verdict, Verdict::slower);
}

TEST(Compare, FalseAlarmsAreRareWhereProcessesDifferByMoreThanTheirOwnErrors) {
    std::mt19937 random{1};
    std::normal_distribution<double> normal;
    int alarms = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        std::vector<Uncertain> next(8);
        for (Uncertain& pair : next) {
            pair = {0.02 * normal(random) + 0.02 * normal(random), 0.02, 10};
        }
        const Evidence evidence = weigh(std::vector<Uncertain>(next.size()), next, true);
        alarms += judge_change(evidence, 1, 0, 0).verdict == Verdict::slower ? 1 : 0;
    }
    EXPECT_TRUE(alarms > 0 && alarms <= 40) << alarms;
}

TEST(Compare, AggregatesAreNeverSamples) {
    Results repeated = process({100, 100});
    repeated.entries.push_back(timed("a", 0.1, "stddev"));
    const Results aggregates{
        {}, {timed("a", 3, "stddev"), timed("a", 150, "mean"), timed("a", 0.02, "cv")}, {}};
    const ComparedRow row = only_row(repeated, aggregates);
    EXPECT_NEAR(row.change.value_or(Change{}).share.value, 0.5, 1e-9);
    EXPECT_EQ(row.verdict, Verdict::slower);
}

TEST(Compare, RowsWithNoTimeAreNeverFaster) {
    Results broken = process({0});
    broken.entries[0].error = "no GPU";
    EXPECT_EQ(only_row(process({100}), broken).verdict, Verdict::failed);
    EXPECT_EQ(only_row(broken, process({100})).verdict, Verdict::not_comparable);
    broken.entries[0].is_skipped = true;
    EXPECT_EQ(only_row(process({100}), broken).note, "skipped: no GPU");
    EXPECT_EQ(only_row(process({100}), process({no_figure})).verdict, Verdict::not_comparable);
    EXPECT_EQ(only_row(process({100}), process({0})).note, "probably optimised away");
}

TEST(Compare, AnotherCpuIsShownButNotJudged) {
    const Results base = process({100}, {{"cpu_model", "A"}, {"host_name", "one"}});
    const ComparedRow row = only_row(base, process({200}, {{"cpu_model", "B"}}));
    EXPECT_EQ(row.verdict, Verdict::not_comparable);
    EXPECT_EQ(row.next, 200);
    EXPECT_EQ(only_row(base, process({200}, {{"cpu_model", "A"}, {"host_name", "two"}})).verdict,
              Verdict::slower);
}

TEST(Compare, ThreadedTimesDoNotCrossTheLibrarysChange) {
    const Results base = process({100}, {{"benchmark_version", "1.7.1"}});
    Results next = process({400}, {{"library_version", "v1.9.0-3-g12"}});
    EXPECT_EQ(only_row(base, next).verdict, Verdict::slower);
    next.entries[0].is_threaded = true;
    EXPECT_EQ(only_row(base, next).verdict, Verdict::not_comparable);
}

TEST(Compare, MoreThroughputIsFaster) {
    std::array sides{process({100}), process({100})};
    sides[0].entries[0].counters["items_per_second"] = 1e6;
    sides[1].entries[0].counters["items_per_second"] = 2e6;
    EXPECT_EQ(only_row(sides[0], sides[1], {.metric = "items_per_second"}).verdict,
              Verdict::faster);
    EXPECT_THROW(only_row(sides[0], sides[1], {.metric = "typo"}), std::runtime_error);
}

/// The verdict on a counter that falls by 74%.
Verdict verdict_on_fall(const std::string& name, std::optional<bool> higher_is_better = {}) {
    std::array sides{process({100}), process({100})};
    sides[0].entries[0].counters[name] = 100;
    sides[1].entries[0].counters[name] = 26;
    return only_row(sides[0], sides[1], {.metric = name, .higher_is_better = higher_is_better})
        .verdict;
}

TEST(Compare, ACounterWhoseNameShowsNoDirectionGetsNoVerdictUntilItIsGivenOne) {
    for (const char* name : {"FLOPS", "allocations", "rows_per_ms", "samples"}) {
        EXPECT_THROW(verdict_on_fall(name), std::runtime_error) << name;
        EXPECT_EQ(verdict_on_fall(name, true), Verdict::slower) << name;
        EXPECT_EQ(verdict_on_fall(name, false), Verdict::faster) << name;
    }
}

TEST(Compare, TimesRatesAndOurOwnCostsNeedNoDirectionButTakeOne) {
    for (const char* name : {"latency_ms", "wait_per_row_ns", "bytes_per_range"}) {
        EXPECT_EQ(verdict_on_fall(name), Verdict::faster) << name;
        EXPECT_EQ(verdict_on_fall(name, true), Verdict::slower) << name;
    }
    EXPECT_EQ(verdict_on_fall("misses_per_second"), Verdict::slower);
    EXPECT_EQ(verdict_on_fall("misses_per_second", false), Verdict::faster);
}

Results ours(double overhead, double bytes, double pace = 1) {
    Entry entry = test::entry("f/v/s", overhead * pace);
    entry.counters["baseline_ns"] *= pace;
    entry.counters["floor_ns"] *= pace;
    entry.counters.insert({{"bytes_per_range", bytes},
                           {"allocs_per_range", 0},
                           {"p99_ns", 1500 * pace},
                           {"baseline_p99_ns", 1200 * pace}});
    return {{}, {entry}, {}};
}

TEST(Compare, OurRowsAreJudgedByOverheadTailsAndBytesAndPairsMeetOneMachine) {
    const std::vector base(6, ours(20, 12));
    EXPECT_THAT(verdicts(compare({base, std::vector(6, ours(20, 16, 2)), true}, {})),
                ElementsAre("f/v/s same", "f/v/s:p99_ns same", "f/v/s:bytes_per_range slower"));
}

TEST(Compare, AnOverheadsBaseNewAndChangeAgreeByArithmetic) {
    const ComparedRow row = only_row(ours(20, 12), ours(80, 12));
    EXPECT_NEAR(row.base, 20, 1e-9);
    EXPECT_NEAR(row.next, 80, 1e-9);
    EXPECT_NEAR(row.change.value_or(Change{}).share.value, 3, 1e-9);
    EXPECT_EQ(row.verdict, Verdict::slower);
}

TEST(Compare, ATailIsShownAtTheBasesSpeed) {
    Results next = ours(20, 12, 2);
    next.entries[0].counters["p99_ns"] *= 1.1;
    const ComparedRow row =
        compare({std::vector(6, ours(20, 12)), std::vector(6, next), true}, {}).rows.at(1);
    EXPECT_NEAR(row.change.value_or(Change{}).share.value, 0.1, 1e-9);
    EXPECT_NEAR(row.base, 1500, 1e-6);
    EXPECT_NEAR(row.next, 1650, 1e-6);
}

TEST(Compare, AChangeThatTheMachinesSpeedExplainsIsShownAsItIsAndIsNoRegression) {
    Results faster_machine = ours(2240, 12);
    faster_machine.entries[0].counters["baseline_ns"] = 600;
    const ComparedRow cheaper = only_row(ours(2430, 12), faster_machine);
    EXPECT_NEAR(cheaper.change.value_or(Change{}).share.value, 2240.0 / 2430 - 1, 1e-9);
    EXPECT_EQ(cheaper.verdict, Verdict::inconclusive);
    const ComparedRow dearer = only_row(ours(40, 12), ours(40, 12, 1.6));
    EXPECT_EQ(dearer.verdict, Verdict::inconclusive);
    EXPECT_EQ(dearer.note, "machine +60%");
    EXPECT_EQ(only_row(ours(40, 12), ours(80, 12, 1.6)).verdict, Verdict::slower);
}

TEST(Compare, AnOverheadThatMovedWithTheFloorAloneIsNoRegression) {
    Results next = ours(55, 12);
    next.entries[0].counters["floor_ns"] = 28;
    EXPECT_EQ(compare({std::vector(10, ours(40, 12)), std::vector(10, next)}, {}).rows[0].verdict,
              Verdict::inconclusive);
}

TEST(Compare, AChangeThatLayoutCouldMakeIsNone) {
    // Layout may move 20 ns over a baseline of 100 ns by 1.4 ns in each build, and so 2 ns between
    // them.
    const std::vector base(6, ours(20, 12));
    EXPECT_EQ(compare({base, std::vector(6, ours(21.8, 12))}, {}).rows[0].verdict,
              Verdict::inconclusive);
    EXPECT_EQ(compare({base, std::vector(6, ours(22.2, 12))}, {}).rows[0].verdict, Verdict::slower);
}

TEST(Compare, TheFractionOfAByteByWhichThreadsDifferIsNoRegression) {
    const ComparedRow row = compare({{ours(0, 0)}, {ours(0, 0.52)}}, {}).rows.at(1);
    EXPECT_EQ(row.verdict, Verdict::inconclusive);
    EXPECT_LT(row.change.value_or(Change{}).share.low, 0);
    EXPECT_EQ(compare({{ours(0, 12)}, {ours(0, 14)}}, {}).rows.at(1).verdict, Verdict::slower);
}

TEST(Compare, ARunThatFailedItsSelfCheckIsJudgedByItsCountsAlone) {
    Results next = ours(90, 16);
    next.entries.push_back(test::failed_check());
    const Comparison comparison = compare({{ours(20, 12)}, {next}}, {});
    EXPECT_THAT(verdicts(comparison),
                testing::IsSupersetOf({"f/v/s not_comparable", "f/v/s:bytes_per_range slower"}));
    EXPECT_THAT(comparison.warnings, testing::Contains(HasSubstr("in the new run selfcheck/")));
}

TEST(Compare, ANewStrategyIsShownBesideItsFamily) {
    const Sides sides{{{{}, {test::profiler("f/a/s", 20), test::profiler("f/gone/s", 30)}, {}}},
                      {{{}, {test::profiler("f/a/s", 20), test::profiler("f/new/s", 10)}, {}}}};
    const Comparison comparison = compare(sides, {});
    EXPECT_THAT(verdicts(comparison), testing::IsSupersetOf({"f/new/s added", "f/gone/s removed"}));
    const harness::Run next = pool_run(sides.next);
    EXPECT_EQ(rank_newcomers(judge(next), comparison, 0.01).at(0).rows.size(), 2U);
}

TEST(Comment, OpensWithTheVerdictAndFitsHoweverManyRowsThereAre) {
    Noise noise;
    Sides sides{noise.side(1, 5000, 1, 0.01), noise.side(1, 5000, 1, 0.01, 2)};
    sides.base[0].entries[0].name = sides.next[0].entries[0].name = "f<int>|</details>";
    const std::string text = render_comment(make_report(compare(sides, {}), {}, {}, 0.01));
    EXPECT_THAT(
        text, testing::StartsWith(
                  "**Regression: 1 slower, 4999 inconclusive.** Could have missed 20.0%; any cost "
                  "that comes less than once in "));
    EXPECT_LT(text.find(R"(| f\<int\>\|\</details\> | slower |)"), text.find("<details>"));
    EXPECT_THAT(text, HasSubstr("left out to fit"));
    EXPECT_TRUE(text.size() > 30'000 && text.size() < 65'536);
}

}  // namespace
}  // namespace tare::harness
