// What bench_profiler and tare table print, for made-up runs.

#include "harness/report/run_report.hpp"

#include <gmock/gmock.h>

#include "harness/judge/pooling.hpp"
#include "harness/report/family_tables.hpp"
#include "profiler/render/format.hpp"
#include "tests/harness/made_up_run.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using test::clock_row;
using test::profiler;
using test::run_of;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string shown(const Run& run, Detail detail = Detail::answer) {
    return render_text(make_report(run, judge(run), detail), false);
}

std::vector<std::string> concluded(const std::vector<Entry>& entries) {
    const Run run = run_of(entries);
    return conclusions_of(judge(run).families.at(0));
}

/// Each must fit a terminal.
int count_lines(const std::string& text) {
    std::istringstream lines{text};
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
        EXPECT_LE(std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80; }), 120)
            << line;
    }
    return count;
}

TEST(RunReport, OpensWithVariantsDownAndScenariosAcross) {
    EXPECT_THAT(shown(run_of({profiler("f/a/empty", 20.04, 0.62), profiler("f/b/empty", 21, 0.5),
                              profiler("f/a/lstm", 2, 3), profiler("f/b/lstm", 123, 4.2)})),
                testing::StartsWith("f: ns added per range, with the 95% interval and tie marks\n"
                                    "variant  empty        lstm\n"
                                    "a        20.0 ±0.6 a    2.0 ±3.0 ~\n"
                                    "b        21.0 ±0.5 a  123   ±4.2\n\n"
                                    "f: jitter on lstm"));
}

TEST(RunReport, ScenariosThatDoNotFitGoOnInASecondTable) {
    std::vector<Entry> entries;
    entries.reserve(20);
    for (int scenario = 0; scenario < 20; ++scenario) {
        entries.push_back(profiler("f/v/scenario_" + std::to_string(scenario), 20));
    }
    const std::string text = shown(run_of(entries));
    count_lines(text);
    EXPECT_THAT(text, HasSubstr("scenario_19\n"));
}

TEST(RunReport, TheJitterTableHasTheBaselineEvenIfTheFilterLeftItOut) {
    Entry lone = profiler("ladder/tare/lstm", 23.4);
    lone.counters["baseline_p99_ns"] = 7770;
    const harness::Run run = run_of({lone});
    EXPECT_THAT(shown(run), ContainsRegex("\nno_profiler +- +7.77 "));
    EXPECT_THAT(
        shown(run, Detail::everything),
        HasSubstr("ladder on lstm: an iteration is 10 ranges and takes 1.00 µs with no_profiler"));
    EXPECT_THAT(shown(run, Detail::everything), ContainsRegex("\ntare +23.4 +0.50 "));
}

TEST(RunReport, ATableHasOneFloorSoItsColumnsAgreeOnTheOrder) {
    std::vector entries{test::entry("f/a/s", 82.0), test::entry("f/b/s", 66.9)};
    entries[0].counters.insert_or_assign("floor_ns", 31.6);
    entries[1].counters.insert_or_assign("floor_ns", 21.5);
    const std::string text = shown(run_of(entries), Detail::everything);
    EXPECT_THAT(text, ContainsRegex("\na +82.0 +[0-9.]+ +3.09 "));
    EXPECT_THAT(text, ContainsRegex("\nb +66.9 +[0-9.]+ +2.52 "));
}

TEST(RunReport, RowsWithoutFiguresGiveTheirReasons) {
    Entry broken = test::entry("alloc/lazy/empty", 0);
    broken.error = "dropped 5";
    const Context context{{"tare_unavailable/alloc/huge_pages/empty", "switched off"}};
    const std::string text = shown(run_of({broken}, context));
    EXPECT_THAT(text, ContainsRegex("lazy +FAILED: dropped 5"));
    EXPECT_THAT(text, ContainsRegex("huge_pages +cannot run here: switched off"));
    EXPECT_THAT(shown(run_of({broken, profiler("alloc/lazy/lstm", 30)})),
                HasSubstr("alloc/lazy/empty FAILED: dropped 5"));
}

TEST(RunReport, RowsThatWereCaughtByChanceFoldIntoOneLineUnlessOneFailed) {
    std::vector entries{profiler("ladder/clock_gettime/s", 200), profiler("clock/tsc/s", 30)};
    const Context context{{"tare_incidental/ladder", "yes"}};
    const std::string text = shown(run_of(entries, context));
    EXPECT_THAT(text, testing::StartsWith("clock: "));
    EXPECT_THAT(text, HasSubstr("The filter also caught ladder/clock_gettime."));
    EXPECT_THAT(shown(run_of(entries, context), Detail::everything), HasSubstr("ladder on s"));
    entries[0].error = "no memory";
    EXPECT_THAT(shown(run_of(entries, context)), HasSubstr("FAILED: no memory"));
}

TEST(Conclusions, NameTheCheapestAndItsLeadAndWhatTies) {
    EXPECT_THAT(
        concluded({profiler("f/a/empty", 20), profiler("f/b/empty", 20.5),
                   profiler("f/c/empty", 70), profiler("f/d/empty", 70), profiler("f/a/lstm", 30),
                   profiler("f/b/lstm", 45), profiler("f/c/lstm", 90), profiler("f/d/lstm", 91)}),
        ElementsAre(
            "a is the cheapest on 1 of 2 scenarios: on lstm it adds 30.0 ns a range, "
            "1.50× the floor (±0.40). The next, b, costs 15.0 ns more (+50%). It ties with b "
            "on empty.",
            "c and d tie on every scenario."));
    EXPECT_THAT(concluded({profiler("f/a/x", 20), profiler("f/b/x", 30), profiler("f/a/y", 31),
                           profiler("f/b/y", 28)}),
                ElementsAre(testing::EndsWith("b is cheaper on y.")));
}

TEST(Conclusions, ClaimNoScenarioOnWhichTheVariantFailed) {
    std::vector entries{profiler("f/a/x", 20), profiler("f/b/x", 30), profiler("f/a/y", 20),
                        profiler("f/b/y", 30), profiler("f/a/z", 20), profiler("f/b/z", 30)};
    entries[4].error = "no memory";
    EXPECT_THAT(concluded(entries),
                ElementsAre(HasSubstr("a is the cheapest on 2 of 3 scenarios")));
}

TEST(Conclusions, NeverRecommendWhatRecordsNothingOrCannotTimeARange) {
    EXPECT_THAT(
        concluded({test::entry("f/off/s", 1), clock_row("f/coarse/s", 10, 4e6, 0),
                   clock_row("f/tsc/s", 30, 1, 104), clock_row("f/chrono/s", 60, 1, 180)}),
        ElementsAre(
            testing::StartsWith("tsc is the cheapest that can time short ranges: "),
            "But tsc records 160 ns of work as 104 ns. For one range that short, chrono is "
            "closer: it records 180 ns.",
            "coarse cannot time short ranges, and is not ranked: it ticks only every 4.00 ms."));
}

TEST(Conclusions, AreNotDrawnFromARunThatFailedItsSelfCheck) {
    const std::string text =
        shown(run_of({profiler("f/a/s", 20), profiler("f/b/s", 90), test::failed_check()}));
    EXPECT_THAT(text, Not(HasSubstr("is the cheapest")));
    EXPECT_THAT(text, HasSubstr("distrust this run"));
}

TEST(RunReport, ATableInDetailThatWouldBeTooWideHasItsJitterApart) {
    const auto in_detail = [](const std::string& variant) {
        return shown(run_of({profiler("f/" + variant + "/s", 20, 0.5)}), Detail::everything);
    };
    EXPECT_THAT(in_detail("a"), Not(HasSubstr("f: jitter on s")));
    const std::string wide = in_detail(std::string(56, 'a'));
    EXPECT_THAT(wide, HasSubstr("f: jitter on s"));
    count_lines(wide);
}

TEST(RunReport, TheReferenceRunFitsTheTerminalAndItsClocksFitOneScreen) {
    harness::Run run = read_run(test::fixture("../../results/reference.json"));
    EXPECT_GT(count_lines(shown(run, Detail::everything)), count_lines(shown(run)));
    // What --benchmark_filter=clock gives alone: --tare_instructions adds a table.
    std::erase_if(run.rows, [](const Row& row) { return row.family != "clock"; });
    for (Row& row : run.rows) {
        row.counters.erase(counter::instructions_per_range.name);
    }
    const int lines = count_lines(shown(run));
    EXPECT_TRUE(lines > 40 && lines <= 60) << lines;
}

TEST(Charts, ShowEachVariantAsText) {
    Entry entry = test::entry("f/<b>&/s", 23.4);
    const harness::Run bare = test::run_of({entry});
    const Group group = judge(bare).families.at(0).groups.at(0);
    EXPECT_THAT(overhead_chart(bare, group),
                testing::AllOf(HasSubstr("23.4 ns"), HasSubstr("&#60;b&#62;&#38;"),
                               testing::Not(HasSubstr("<b>"))));
    EXPECT_EQ(latency_chart(group), "");
    entry.counters.insert({{"p50_ns", 1200}, {"p99_ns", std::nan("")}, {"max_ns", 50'000}});
    const harness::Run timed = test::run_of({entry});
    EXPECT_THAT(latency_chart(judge(timed).families.at(0).groups.at(0)),
                testing::AllOf(HasSubstr("100 µs"), testing::Not(HasSubstr("nan"))));
}

}  // namespace
}  // namespace tare::harness
