// What is concluded from made-up histories whose truth is known.

#include <cmath>
#include <functional>
#include <random>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/calibration/simulated_year.hpp"
#include "harness/history/history_report.hpp"
#include "harness/history/leaders.hpp"
#include "profiler/render/format.hpp"
#include "tests/harness/made_up_run.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Nights : public testing::Test {
protected:
    void add(const std::vector<Entry>& entries, const std::string& machine = "A") {
        add_run_of('c' + std::to_string(nights), entries, machine);
    }

    void add_run_of(const std::string& commit, const std::vector<Entry>& entries,
                    const std::string& machine = "A") {
        const Results results{{{"cpu_model", machine}, {context_key::format, "2"}}, entries, {}};
        const Date date =
            std::chrono::sys_days{std::chrono::year{2026} / 1 / 1} + std::chrono::days{nights++};
        ASSERT_TRUE(store.add(make_record({results}, commit, format_date(date))));
    }

    [[nodiscard]] Entry timed(const std::string& name, double time) const {
        Entry entry;
        entry.name = name;
        entry.real_time_ns = time * (1 + 0.002 * (nights % 3));
        return entry;
    }

    /// Another program's rows, named `s0` to `s9`. `time_of` takes the night and a row's number.
    void add_ten(int count, const std::function<double(int, int)>& time_of) {
        for (; count > 0; --count) {
            std::vector<Entry> entries;
            entries.reserve(10);
            for (int row = 0; row < 10; ++row) {
                entries.push_back(timed('s' + std::to_string(row), time_of(nights, row)));
            }
            add(entries);
        }
    }

    /// A row of ours, on a night when the machine needs `pace` times as long for everything.
    static Entry paced(const std::string& name, double overhead, double pace) {
        Entry entry = test::entry(name, overhead * pace);
        entry.counters["baseline_ns"] *= pace;
        entry.counters["floor_ns"] *= pace;
        return entry;
    }

    /// As the terminal shows it, with no line breaks or padding.
    [[nodiscard]] std::string text() const {
        const History history = load_history(store);
        std::istringstream words{render_text(make_report(Review{history, 0.03}), false)};
        std::string all;
        for (std::string word; words >> word;) {
            all += word + ' ';
        }
        return all;
    }

    void add(int count, double time, const std::string& machine = "A",
             const std::string& name = "a") {
        for (; count > 0; --count) {
            add({timed(name, time), timed("steady", 50)}, machine);
        }
    }

    /// "a c10 +50 open"
    [[nodiscard]] std::vector<std::string> found() const {
        const History history = load_history(store);
        std::vector<std::string> all;
        for (const Cause& cause : Review{history, 0.03}.causes) {
            for (const Finding& finding : cause.findings) {
                all.push_back((finding.series != nullptr ? finding.series->name : "all") + ' ' +
                              history.nights[finding.nights.first].commit + ' ' +
                              std::to_string(std::lround(100 * finding.change())) + ' ' +
                              name_of(finding.standing));
            }
        }
        return all;
    }

    test::Scratch scratch;
    Store store{scratch / "history"};
    int nights = 0;
};

TEST_F(Nights, TwoBadNightsAreNoStepButThreeAre) {
    add(10, 100);
    add(1, 300);
    add(9, 100);
    add(2, 150);
    EXPECT_THAT(found(), IsEmpty());
    add(1, 150);
    EXPECT_THAT(found(), ElementsAre("a c20 50 open"));
}

TEST_F(Nights, ARegressionStandsUntilAllOfItIsUndone) {
    add(10, 100);
    add(10, 200);
    add(10, 150);
    EXPECT_THAT(found(), ElementsAre("a c10 100 open", "a c20 -25 improvement"));
    add(10, 100);
    EXPECT_THAT(found(), testing::Contains("a c10 100 fixed"));
}

TEST_F(Nights, ABriefFixDoesNotHideTheNextRegression) {
    for (const auto& [count, time] : {std::pair{10, 100}, {6, 150}, {4, 100}, {30, 150}}) {
        add(count, time);
    }
    EXPECT_THAT(found(), ElementsAre("a c20 50 open", "a c16 -33 improvement", "a c10 50 fixed"));
}

TEST_F(Nights, SmallStepsAddUp) {
    for (const double time : {100.0, 102.5, 105.0, 107.6, 110.3}) {
        add(8, time);
    }
    EXPECT_THAT(found(), ElementsAre("a c8 10 open"));
}

TEST_F(Nights, ARunThatLeavesABenchmarkOutDoesNotCloseItsRegression) {
    add(1, 5, "A", "b");
    add(8, 100);
    add(8, 150);
    add(2, 5, "A", "b");
    EXPECT_THAT(found(), ElementsAre("a c9 50 open"));
    add(1, 5, "A", "b");
    EXPECT_THAT(found(), ElementsAre("a c9 50 retired"));
}

TEST_F(Nights, AChangeOfMachineIsNeverARegression) {
    add(10, 100);
    for (int turn = 0; turn < 8; ++turn) {
        add(2, 200, "B");
        add(1, 100);
    }
    EXPECT_THAT(found(), IsEmpty());
    EXPECT_EQ(load_history(store).series.at(0).lines.size(), 2U);
}

TEST_F(Nights, TwoMachinesNameOneCommit) {
    for (int night = 0; night < 30; ++night) {
        add(1, (night < 15 ? 100 : 150) * (1 + night % 2), night % 2 == 0 ? "A" : "B");
    }
    EXPECT_THAT(found(), ElementsAre("a c15 50 open", "a c15 50 open"));
}

TEST_F(Nights, AnotherMachineCanShowTheFix) {
    add(8, 100);
    add(8, 150);
    add(8, 300, "B");
    EXPECT_THAT(found(), ElementsAre("a c8 50 open"));
    add(8, 200, "B");
    EXPECT_THAT(found(), testing::Contains("a c8 50 fixed"));
}

TEST_F(Nights, ARenamedBenchmarkIsRetired) {
    add(8, 100);
    add(8, 150);
    add(1, 150, "A", "b");
    EXPECT_THAT(found(), ElementsAre("a c8 50 retired"));
}

TEST_F(Nights, RowsThatMoveWithTheirBaselineHaveNotChangedButTailsAndBytesCount) {
    for (int night = 0; night < 30; ++night) {
        const double pace = night < 10 ? 1 : 1.6;
        Entry entry = paced("f/v/s", 20, pace);
        entry.counters.insert({{"bytes_per_range", night < 20 ? 12 : 18},
                               {"baseline_p99_ns", 1000 * pace},
                               {"p99_ns", (night < 25 ? 1500 : 3000) * pace}});
        add({entry});
    }
    EXPECT_THAT(found(), ElementsAre("f/v/s:p99_ns c25 100 open",
                                     "f/v/s:bytes_per_range c20 50 open", "all c10 60 machine"));
}

TEST_F(Nights, TheTimesOfRunsThatFailedASelfCheckAreLeftOutButNotTheirCounts) {
    for (int night = 0; night < 20; ++night) {
        std::vector entries{test::profiler("f/v/s", night < 10 ? 20 : 90)};
        if (night >= 10) {
            entries[0].counters["bytes_per_range"] = 18;
            entries.push_back(test::failed_check());
        }
        add(entries);
    }
    EXPECT_THAT(found(), ElementsAre("f/v/s:bytes_per_range c10 50 open"));
    EXPECT_THAT(text(), HasSubstr("at c10 are left out, because selfcheck/delay/s"));
}

TEST_F(Nights, ASpellOnAFasterRunnerIsOneFindingAndNothingStaysOpen) {
    add_ten(40,
            [](int night, int row) { return night >= 20 && night < 24 ? 70 + row / 3.0 : 100; });
    EXPECT_THAT(found(), ElementsAre(testing::MatchesRegex("all c20 -2[89] machine")));
}

TEST_F(Nights, ARegressionInTheMiddleOfASpellIsFound) {
    add_ten(40, [](int night, int row) {
        return (night >= 20 && night < 30 ? 130 : 100) * (row == 3 && night >= 25 ? 1.2 : 1);
    });
    EXPECT_THAT(found(), ElementsAre("s3 c25 20 open", "all c20 30 machine"));
}

TEST_F(Nights, ARegressionOnTheNightThatASpellBeginsIsFound) {
    add_ten(40, [](int night, int row) {
        return (night >= 20 && night < 26 ? 70 : 100) * (row == 3 && night >= 20 ? 1.2 : 1);
    });
    EXPECT_THAT(found(), ElementsAre("s3 c20 20 open", "all c20 -30 machine"));
}

TEST_F(Nights, ASlowingOfEveryRowThatStaysIsOpenAndSaysThatItCouldBeTheMachine) {
    add_ten(40, [](int night, int) { return night >= 20 ? 130 : 100; });
    EXPECT_THAT(found(),
                testing::AllOf(testing::SizeIs(10), testing::Each(HasSubstr("c20 30 open"))));
    EXPECT_THAT(text(), testing::AllOf(HasSubstr("1 open regression:"),
                                       HasSubstr("cannot tell a commit from")));
}

TEST_F(Nights, TheFloorTellsACommitThatSlowsEveryRowFromTheMachine) {
    for (int night = 0; night < 45; ++night) {
        const double overhead = night < 15 ? 20 : 26;
        const double pace = night < 30 ? 1 : 1.3;
        add({paced("f/a/s", overhead, pace), paced("f/b/s", 2 * overhead, pace),
             paced("f/c/s", 3 * overhead, pace)});
    }
    EXPECT_THAT(found(), testing::UnorderedElementsAre("f/a/s c15 30 open", "f/b/s c15 30 open",
                                                       "f/c/s c15 30 open", "all c30 30 machine"));
    EXPECT_THAT(text(),
                HasSubstr("A common slowing of +30.0% since c30 is put down to the machine."));
}

TEST_F(Nights, InstructionsShowACommitThatCameWithAChangeOfTheMachine) {
    for (int night = 0; night < 30; ++night) {
        std::vector rows{paced("f/a/s", 20, 1), paced("f/b/s", 20, 1),
                         paced("f/c/s", night < 15 ? 20 : 24, 1)};
        for (Entry& row : rows) {
            row.counters["baseline_ns"] *= night < 15 ? 1 : 1.4;
            row.counters["instructions_per_range"] = 2 * row.counters["overhead_ns"];
        }
        add(rows);
    }
    EXPECT_THAT(found(), testing::IsSupersetOf(
                             {"f/c/s c15 20 open", "f/c/s:instructions_per_range c15 20 open"}));
    EXPECT_THAT(text(), HasSubstr("Its instructions went from 40 to 48."));
}

TEST_F(Nights, ASeriesThatFlipsIsOneFindingButMayStillRegress) {
    bool is_high = false;
    for (const int stay : {9, 4, 16, 7, 5, 12, 4, 8, 15, 6, 10, 5, 11}) {
        add(stay, is_high ? 125 : 100);
        is_high = !is_high;
    }
    EXPECT_THAT(found(), ElementsAre("a c9 25 unstable"));
    add(8, 200);
    EXPECT_THAT(found(),
                ElementsAre(testing::MatchesRegex("a c112 (60|100) open"), "a c9 25 unstable"));
}

TEST_F(Nights, WorkThatWasOptimisedAwayIsNotJudged) {
    add(10, 100);
    add(10, 8e-7);
    add(10, 100);
    EXPECT_THAT(found(), IsEmpty());
    EXPECT_THAT(text(),
                HasSubstr("a was probably optimised away on 10 nights from 2026-01-11 at c10"));
}

TEST_F(Nights, AnotherProgramsRunsRetireNothing) {
    add(8, 100);
    add(8, 150);
    for (int night = 0; night < 5; ++night) {
        add({timed("other", 10)});
    }
    EXPECT_THAT(found(), ElementsAre("a c8 50 open"));
}

TEST_F(Nights, AChangeInAnOverheadIsTheSameForPeopleAndForPrograms) {
    for (int night = 0; night < 20; ++night) {
        add({test::entry("f/v/lstm", night < 10 ? 25 : 40)});
    }
    EXPECT_THAT(text(),
                testing::AllOf(HasSubstr("the overhead of f/v/lstm is +60.0% since c10, on A."),
                               HasSubstr("25.0 ns to 40.0 ns")));
    const History history = load_history(store);
    const Review review{history, 0.03};
    const auto changes = nlohmann::json::parse(render_json(make_records(review), {}))["rows"];
    EXPECT_NEAR(changes.at(0)["change"], 0.6, 1e-3);
}

TEST_F(Nights, AnAcceptanceOfTheFirstReleaseCoversWhatThatReleaseDidNotShow) {
    for (int night = 0; night < 20; ++night) {
        std::vector rows{test::entry("f/a/empty", night < 10 ? 20 : 40),
                         test::entry("f/a/large", night < 10 ? 20 : 40),
                         test::entry("f/b/empty", night < 10 ? 20 : 35)};
        rows[1].counters["baseline_ns"] = 8000;
        add(rows);
    }
    const auto accept = [&](const std::string& more) {
        std::filesystem::create_directories(scratch / "history/accepted");
        static_cast<void>(scratch.write(
            "history/accepted/a.json",
            R"({"tare_accepted":1,"name":"f/a/empty","commit":"c10","date":"2026-01-11","change":0.167,"reason":"r")" +
                more + '}'));
    };
    accept("");
    EXPECT_THAT(found(), testing::UnorderedElementsAre("f/a/empty c10 100 accepted",
                                                       "f/a/large c10 100 accepted",
                                                       "f/b/empty c10 75 open"));
    accept(R"(,"alone":true)");
    EXPECT_THAT(found(), testing::Contains("f/a/large c10 100 open"));
}

TEST_F(Nights, AFewLuckyNightsSetNoStandardButALostImprovementIsARegression) {
    for (const auto& [count, time] : {std::pair{10, 100}, {4, 90}, {40, 100}, {12, 80}, {5, 100}}) {
        add(count, time);
    }
    EXPECT_THAT(found(), ElementsAre("a c66 25 open", "a c54 -20 improvement"));
}

TEST_F(Nights, OneCommitOnTwoMachinesIsOneCause) {
    for (int night = 0; night < 40; ++night) {
        std::vector<Entry> rows;
        rows.reserve(40);
        for (int row = 0; row < 40; ++row) {
            rows.push_back(timed('s' + std::to_string(row), row < 16 && night >= 21 ? 150 : 100));
        }
        add(rows, night % 2 == 0 ? "B" : "A");
    }
    EXPECT_THAT(
        text(),
        testing::AllOf(
            HasSubstr("1 open regression:"),
            HasSubstr("Open since c21 of 2026-01-22, last good c20: 16 benchmarks on B and A")));
    add(1, 100, "A");
    EXPECT_THAT(load_history(store).machines, ElementsAre("B", "A"));
}

TEST_F(Nights, ACommitThatIsMeasuredAgainKeepsItsPlace) {
    const auto hash = [](int commit) { return fmt::format("c0ffe{:02}0123456789", commit); };
    for (int commit = 0; commit < 20; ++commit) {
        std::vector rows{test::profiler("f/v/s", commit < 12 ? 20 : 30)};
        rows.push_back(test::profiler(commit < 8 ? "f/old/s" : "f/new/s", 20));
        add_run_of(hash(commit), rows);
    }
    add_run_of(hash(19), {test::profiler("f/v/s", 30.1), test::profiler("f/new/s", 20)});
    for (const std::string& commit : {hash(3), hash(4).substr(0, 7), hash(5)}) {
        add_run_of(commit, {test::profiler("f/v/s", 20.5), test::profiler("f/old/s", 20)});
    }
    EXPECT_THAT(found(), ElementsAre("f/v/s " + hash(12) + " 50 open"));
    const History history = load_history(store);
    EXPECT_EQ(history.nights.size(), 21U) << "the newest commit's second night is a night";
    EXPECT_EQ(history.newest.context.at(context_key::commit), hash(19));
    EXPECT_EQ(history.tables.at(0).run.fact(context_key::commit), hash(19));
    EXPECT_THAT(text(), HasSubstr("and 2 retired"));
}

TEST_F(Nights, AChangeAgreesWithItsLevelsHoweverSmallTheyAre) {
    for (int night = 0; night < 20; ++night) {
        Entry entry = test::profiler("f/v/s", night < 10 ? 12.5 : 17.5);
        entry.counters["floor_ns"] = 40;
        entry.counters["bytes_per_range"] = night < 10 ? 4 : 6;
        entry.counters["allocs_per_range"] = night < 10 ? 0 : 2;
        add({entry});
    }
    EXPECT_THAT(text(), testing::AllOf(HasSubstr("+40.0% 12.5 ns to 17.5 ns"),
                                       HasSubstr("+50.0% 4.00 to 6.00"), HasSubstr("+2.00 0")));
}

TEST_F(Nights, ADriftThatAStepFollowsIsOneCauseFromItsStartOnEveryMachine) {
    for (int night = 0; night < 130; ++night) {
        const double drifted = 100 * std::pow(1.008, std::clamp(night - 59, 0, 40));
        add({timed("a", drifted * (night < 106 ? 1 : 1.2)), timed("b", night < 66 ? 50 : 55)},
            night >= 70 && night % 2 == 0 ? "B" : "A");
    }
    EXPECT_THAT(found(), ElementsAre(testing::MatchesRegex("a c60 3[78] open"),
                                     testing::MatchesRegex("a c60 2[0-9] open"), "a c106 20 open",
                                     "a c106 20 open", "b c66 10 open"));
    EXPECT_THAT(text(), HasSubstr("Open since c60 of 2026-03-02, last good c59"));
}

TEST(History, ANoisySeriesShowsNoSmallStepWhereTheOthersMovedTogether) {
    std::mt19937 random{1};
    std::lognormal_distribution<double> noise{0, 0.15};
    HistoryBuilder builder;
    for (int night = 0; night < 90; ++night) {
        Results results;
        for (int row = 0; row < 40; ++row) {
            Entry& entry = results.entries.emplace_back();
            entry.name = std::to_string(row);
            // The noisy rows wait for a device, so the runner's spell leaves them as they are.
            entry.real_time_ns = row < 12 ? 100 * noise(random) : night / 15 == 2 ? 200 : 100;
        }
        builder.add(make_record({results}, "", format_date(Date{} + std::chrono::days{night})));
    }
    const History history = std::move(builder).finish();
    const Review review{history, 0.03};
    EXPECT_EQ(review.count(Standing::machine), 1U);
    EXPECT_EQ(review.causes.size(), 1U);
}

TEST_F(Nights, ALeadBeginsWhereATieEnded) {
    for (int night = 0; night < 30; ++night) {
        add({test::profiler("f/a/s", night < 12 || night == 20 ? 30.5 : 22),
             test::profiler("f/b/s", 30)});
    }
    const History history = load_history(store);
    std::vector<Member> rivals;
    for (const Series& series : history.series) {
        if (series.is_over_floor) {
            rivals.push_back({&series, &series.lines.front()});
        }
    }
    const Lead lead = find_lead(rivals).value_or(Lead{nullptr});
    EXPECT_EQ(lead.leader, rivals.at(0).series);
    EXPECT_EQ(lead.since, 12U);
    EXPECT_EQ(lead.former, rivals.at(1).series);
    EXPECT_FALSE(lead.former_was_lower);
}

TEST(History, YearsOnASharedRunnerLeaveAtMostOneFalseRegressionEach) {
    for (const bool has_our_rows : {true, false}) {
        std::size_t open = 0;
        for (unsigned seed = 1; seed <= 3; ++seed) {
            const History history = SimulatedYear{{has_our_rows, 0.01}, seed}.history();
            open += Review{history, 0.03}.count(Standing::open);
        }
        EXPECT_LE(open, 3U);
    }
}

TEST(History, FormatOneOpensWhole) {
    const std::filesystem::path folder = test::fixture("history_format_1");
    const History history = load_history(Store{folder});
    EXPECT_THAT(history.warnings, IsEmpty());
    EXPECT_EQ(history.series.size(), 7U);
    EXPECT_EQ(history.tables.at(0).run.rows.size(), 4U);
    EXPECT_EQ(history.acceptances.at(0).reason, "A fixture");
    const std::string text = test::read_file(*std::filesystem::directory_iterator{folder / "runs"});
    const auto stored = nlohmann::json::parse(text);
    const Record record = parse_record(text);
    for (std::size_t row = 0; row < stored["rows"].size(); ++row) {
        const Entry entry = record.entry_of(record.rows.at(row));
        for (std::size_t column = 0; column < stored["counters"].size(); ++column) {
            EXPECT_EQ(entry.counters.at(stored["counters"][column]),
                      stored["rows"][row]["table"][1 + column].get<double>());
        }
    }
}

TEST(History, FormatTwoOpensWholeAndHasEachOverheadOnce) {
    const std::filesystem::path folder = test::fixture("history_format_2");
    const History history = load_history(Store{folder});
    EXPECT_THAT(history.warnings, IsEmpty());
    EXPECT_EQ(std::ranges::count(history.series, true, &Series::is_over_floor), 3);
    const std::string text = test::read_file(*std::filesystem::directory_iterator{folder / "runs"});
    EXPECT_EQ(nlohmann::json::parse(format_record(parse_record(text))),
              nlohmann::json::parse(text));
    EXPECT_FALSE(nlohmann::json::parse(text)["rows"][2]["points"].contains("overhead_ns"));
}

TEST(History, DatesAreReadInTheirZones) {
    EXPECT_EQ(format_date(parse_date("2026-03-01T01:30:05.25+02:00").value_or(Date{})),
              "2026-02-28T23:30:05Z");
    EXPECT_EQ(parse_date("2026-03-01 00:00:00"), parse_date("2026-03-01"));
    EXPECT_EQ(readings_of("01/02/2026").size(), 2U);
    EXPECT_EQ(parse_date("31/01/2026"), parse_date("2026-01-31"));
    for (const char* bad : {"2026-02-30", "01/02/2026", "2026-03-01T25:00", "yesterday", ""}) {
        EXPECT_FALSE(parse_date(bad)) << bad;
    }
}

}  // namespace
}  // namespace tare::harness
