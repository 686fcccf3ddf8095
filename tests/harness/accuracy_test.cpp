// Scoring a profile against the truth.

#include "harness/measure/accuracy.hpp"

#include <gmock/gmock.h>

#include "harness/benchmarks/families.hpp"
#include "harness/measure/profiler_adapter.hpp"
#include "harness/report/family_tables.hpp"
#include "harness/report/run_report.hpp"
#include "scenarios/models/known_mixes.hpp"
#include "tests/harness/commands.hpp"
#include "tests/harness/made_up_run.hpp"

namespace tare::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Entry scored(const std::string& name, double overhead_ns, double wrong_pct) {
    Entry made = test::profiler(name, overhead_ns);
    made.counters.insert({{"misattributed_pct", wrong_pct}, {"truth_error_pct", 0.2}});
    return made;
}

Run accuracy_run(std::vector<Entry> entries) {
    return test::run_of(std::move(entries), {{"tare_unit/accuracy", units::profiled_range}});
}

TEST(Misattribution, IsHalfTheSumOfTheErrorsInTheShares) {
    EXPECT_DOUBLE_EQ(misattributed_pct({1, 3}, {50, 150}), 0);
    EXPECT_DOUBLE_EQ(misattributed_pct({1, 3}, {1, 1}), 25);
    EXPECT_DOUBLE_EQ(misattributed_pct({1, 0}, {0, 1}), 100);
    EXPECT_DOUBLE_EQ(misattributed_pct({1, 3}, {0, 0}), 100);
}

TEST(Misattribution, LeavesOutAnInterruptedRecordingOnlyIfItIsBrief) {
    const auto score = [](double usual_ns, double interrupted_ns) {
        Counters counters;
        Attribution{{{1, 1}, {1, 1}},
                    {{{5, 5}, usual_ns}, {{5, 5}, usual_ns}, {{25, 5}, interrupted_ns}}}
            .add_to(counters);
        return counters.at("misattributed_pct");
    };
    EXPECT_DOUBLE_EQ(score(10, 30), 0);
    EXPECT_DOUBLE_EQ(score(0, 0), 20);
}

TEST(Misattribution, TheTruthsUncertaintyFollowsItsScatter) {
    Counters counters;
    Attribution{{{9, 10}, {11, 10}}, {{{1, 1}, 0}}}.add_to(counters);
    // A standard error of 1, with Student's 12.7 for one degree of freedom, over twice the total.
    EXPECT_NEAR(counters.at("truth_error_pct"), 100 * 12.706 / 40, 0.01);
}

TEST(Accuracy, AClockThatIsWrongOnPurposeGetsWhatArithmeticPredicts) {
    const Family family = accuracy_family({});
    const auto wrong = std::ranges::find(family.variants, wrong_variant, &Variant::name);
    const auto periodic = std::ranges::find(family.scenarios, "periodic", &Scenario::name);
    Sample sample = take_pass([&](const Timed& timed) { return wrong->pass(*periodic, timed); });
    // The measured truth is a timing, so the one that the workload is built to have stands in.
    sample.attribution.true_rounds = {{10, 30, 60}};
    sample.attribution.add_to(sample.counters);
    EXPECT_NEAR(sample.counters.at("misattributed_pct"), 100 * (0.6 - 1.0 / 3), 1e-9);
}

/// Gives each call a nanosecond.
struct CallCounter {
    static inline std::map<std::string, double> calls;

    static void start() { calls.clear(); }
    static void begin(const char* name) { ++calls[name]; }
    static void end() {}
    static double self_ns(const char* name) { return calls[name]; }
};

TEST(Accuracy, AUsersProfilerIsReadByName) {
    ProfilerSubject<CallCounter> subject;
    Workload workload = scenarios::make_nested_mix();
    const Sample sample =
        take_accuracy_pass(subject, &scenarios::iterate<scenarios::NoProbe<>>, workload);
    // request, parse, token, lookup, run and add.
    EXPECT_DOUBLE_EQ(
        misattributed_pct({1, 1, 1, 2, 1, 1}, sample.attribution.recordings.at(0).profile), 0);
    EXPECT_EQ(sample.attribution.true_rounds.at(0).size(), 6U);
}

TEST(AccuracyReport, NamesADearerVariantOnlyIfItIsClearlyCloser) {
    const harness::Run run =
        accuracy_run({scored("accuracy/wrong_on_purpose/a", 1, 40),
                      scored("accuracy/cheap/a", 20, 3), scored("accuracy/dear/a", 40, 8.9),
                      scored("accuracy/exact/a", 60, 1), scored("accuracy/cheap/b", 20, 9)});
    const Judgement judgement = judge(run);
    EXPECT_THAT(
        conclusions_of(judgement.families.at(0)),
        ElementsAre(
            "cheap is the cheapest. It misattributes up to 9.0% (on b), and adds 20.0 ns a range "
            "on a.",
            "exact is closer. It misattributes up to 1.0% (on a), and adds 60.0 ns a range on a.",
            "No variant that costs more than exact is clearly closer."));
    const std::string chart = accuracy_chart(judgement.families.at(0).groups.at(0));
    EXPECT_THAT(chart, HasSubstr(">dear: 8.9%, 40.0 ns<"));
    EXPECT_THAT(chart, testing::Not(HasSubstr("wrong_on_purpose")));
}

TEST(AccuracyReport, ACoarseClockIsNotRankedHoweverWellItScores) {
    Entry coarse = scored("accuracy/coarse/a", 1, 1);
    coarse.counters["clock_step_ns"] = 4e6;
    const harness::Run run = accuracy_run({coarse, scored("accuracy/fine/a", 20, 3)});
    EXPECT_THAT(conclusions_of(judge(run).families.at(0)),
                ElementsAre(testing::StartsWith("fine misattributes"),
                            testing::StartsWith("coarse cannot")));
}

/// With what it misattributes of short ranges, and of memory-bound ones.
Entry scored_clock(const char* name, double overhead_ns, double short_pct, double memory_pct) {
    Entry made = test::clock_row(name, overhead_ns, 1, 160);
    made.counters.merge(scored(name, overhead_ns, std::max(short_pct, memory_pct)).counters);
    made.counters.insert({{"wrong_on_short_pct", short_pct}, {"wrong_on_memory_pct", memory_pct}});
    return made;
}

std::vector<std::string> conclusions_on(std::vector<Entry> clocks) {
    const harness::Run run = test::run_of(std::move(clocks));
    return conclusions_of(judge(run).families.at(0));
}

TEST(AccuracyReport, TheRecommendedClockIsTheCheapestThatIsRightOnItsWorstWorkload) {
    EXPECT_THAT(conclusions_on({scored_clock("clock/cheap/s", 20, 0.5, 62),
                                scored_clock("clock/right/s", 50, 2, 1),
                                scored_clock("clock/exact/s", 90, 0.1, 0.1)}),
                ElementsAre("right is the cheapest clock that is right: it adds 50.0 ns a range on "
                            "s, and misattributes at worst 2.0% on short.",
                            "cheap is cheaper, at 20.0 ns a range on s, but wrong: it "
                            "misattributes 62.0% on memory."));
    EXPECT_THAT(conclusions_on({scored_clock("clock/cheap/s", 20, 1, 62),
                                scored_clock("clock/closer/s", 50, 9, 1)})
                    .at(0),
                testing::StartsWith("No clock here is right to within 5%. The closest, closer,"));
}

TEST(AccuracyReport, ARunThatScoredOnlyShortRangesCallsNoClockRight) {
    Entry clock = test::clock_row("clock/cheap/s", 20, 1, 160);
    clock.counters["misattributed_pct"] = 4;
    EXPECT_THAT(conclusions_on({clock}).back(), HasSubstr("cannot say which clock is right"));
}

using SamplingCommands = test::Commands;

TEST_F(SamplingCommands, TheFamilyPrintsAndSavesItsScores) {
    const test::Result result =
        bench("--benchmark_filter=accuracy/clock_gettime/short --benchmark_out=run.json");
    EXPECT_THAT(result.out, HasSubstr("% of self time that is misattributed"));
    EXPECT_GT(saved()["benchmarks"][0]["truth_error_pct"], 0);
}

TEST_F(SamplingCommands, ASummarySaysThatItWasSampledAndACutIsRefused) {
    const std::string profile = test::in_quotes(TARE_FIXTURES "/sampled_format_1.tare");
    EXPECT_THAT(tare("summary " + profile).said(), HasSubstr("This profile was sampled"));
    for (const char* file : {"/sampled_format_1.tare", "/sampled_format_1.json"}) {
        const auto output =
            nlohmann::json::parse(tare("summary --format json --sort calls " +
                                       test::in_quotes(TARE_FIXTURES + std::string{file}))
                                      .out);
        const auto& row = output["rows"][0];
        EXPECT_EQ(row["calls"], 100'000);
        EXPECT_GT(row["self_error_ns"], 0);
        EXPECT_TRUE(row["p99_ns"].is_null());
    }
    const test::Result cut = tare("merge -o cut.json --from 1ms " + profile);
    EXPECT_EQ(cut.status, 2);
    EXPECT_THAT(cut.said(), HasSubstr("has no timeline"));
}

}  // namespace
}  // namespace tare::harness
