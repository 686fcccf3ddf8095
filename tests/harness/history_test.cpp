// Detection and drawing, on made-up histories whose truth is known.

#include <cmath>
#include <iostream>
#include <random>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/report/dashboard.hpp"
#include "harness/report/run_charts.hpp"
#include "harness/stats/shifts.hpp"
#include "tests/harness/made_up_run.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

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

class Nights : public testing::Test {
protected:
    void add(const std::vector<Entry>& entries, const std::string& machine = "A") {
        const Results results{{{"cpu_model", machine}}, entries, {}};
        const Date date =
            std::chrono::sys_days{std::chrono::year{2026} / 1 / 1} + std::chrono::days{nights};
        ASSERT_TRUE(
            store.add(make_record({results}, 'c' + std::to_string(nights++), format_date(date))));
    }

    void add(int count, double time, const std::string& machine = "A",
             const std::string& name = "a") {
        for (; count > 0; --count) {
            Entry entry;
            entry.name = name;
            entry.real_time_ns = time * (1 + 0.002 * (nights % 3));
            add({entry}, machine);
        }
    }

    /// "a c10 +50 open"
    [[nodiscard]] std::vector<std::string> found() const {
        const History history = load_history(store);
        std::vector<std::string> all;
        for (const Finding& finding : find_changes(history, 0.03)) {
            all.push_back(finding.series->name + ' ' + history.nights[finding.first].commit + ' ' +
                          std::to_string(std::lround(100 * finding.change)) + ' ' +
                          name_of(finding.standing));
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

TEST_F(Nights, DriftIsFoundHoweverSteepOrQuiet) {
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
        Entry entry = test::entry("f/v/s", 20 * pace);
        entry.counters["baseline_ns"] *= pace;
        entry.counters.insert({{"bytes_per_range", night < 20 ? 12 : 18},
                               {"baseline_p99_ns", 1000 * pace},
                               {"p99_ns", (night < 25 ? 1500 : 3000) * pace}});
        add({entry});
    }
    EXPECT_THAT(found(),
                ElementsAre("f/v/s:p99_ns c25 100 open", "f/v/s:bytes_per_range c20 50 open"));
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
    EXPECT_THAT(load_history(store).warnings,
                testing::Contains(HasSubstr("at c10 are left out, because selfcheck/delay/s")));
}

TEST(History, FormatOneOpensWhole) {
    const std::filesystem::path folder = test::fixture("history_format_1");
    const History history = load_history(Store{folder});
    EXPECT_THAT(history.warnings, IsEmpty());
    EXPECT_EQ(history.series.size(), 7U);
    EXPECT_EQ(history.latest.value_or(harness::Run{}).rows.size(), 4U);
    EXPECT_EQ(history.acceptances.at(0).reason, "A fixture");
    for (const auto& file : std::filesystem::directory_iterator{folder / "runs"}) {
        const std::string text = test::read_file(file);
        EXPECT_EQ(nlohmann::json::parse(format_record(parse_record(text))),
                  nlohmann::json::parse(text));
    }
}

TEST(History, DatesAreReadInTheirZones) {
    EXPECT_EQ(format_date(parse_date("2026-03-01T01:30:05.25+02:00").value_or(Date{})),
              "2026-02-28T23:30:05Z");
    EXPECT_EQ(parse_date("2026-03-01 00:00:00"), parse_date("2026-03-01"));
    for (const char* bad : {"2026-02-30", "01/02/2026", "2026-03-01T25:00", "yesterday", ""}) {
        EXPECT_FALSE(parse_date(bad)) << bad;
    }
}

TEST(Dashboard, StaysSmallWithOldStepsInSight) {
    History history{{}, {"A"}, {}, {}, {}, {}};
    Line line{0, {}};
    for (std::size_t night = 0; night < 2000; ++night) {
        history.nights.push_back({"commit-" + std::to_string(night), Date{}, Date{}});
        const double value = night < 37 ? 100 : 120;
        line.samples.push_back({night, value, {value, value - 1, value + 1}});
    }
    for (int series = 0; series < 1200; ++series) {
        history.series.push_back({"family/variant/scenario_" + std::to_string(series),
                                  metric_named("real_time"),
                                  {line}});
    }
    std::string page;
    make_dashboard(history, find_changes(history, 0.03), "",
                   [&](const std::string&, const std::string& text) { page = text; });
    EXPECT_LT(page.size(), 5'000'000U);
    const std::string last_graph = page.substr(page.rfind("<figure"));
    EXPECT_THAT(last_graph, HasSubstr("first in commit-37"));
    EXPECT_THAT(last_graph, HasSubstr(": 100 ns</title>"));
}

TEST(Charts, ShowEachVariantAsText) {
    Entry entry = test::entry("f/<b>&/s", 23.4);
    const harness::Run bare = test::run_of({entry});
    const Group group = judge(bare).families.at(0).groups.at(0);
    EXPECT_THAT(
        overhead_chart(bare, group),
        testing::AllOf(HasSubstr("23.4 ns"), HasSubstr("&#60;b&#62;&#38;"), Not(HasSubstr("<b>"))));
    EXPECT_EQ(latency_chart(group), "");
    entry.counters.insert({{"p50_ns", 1200}, {"p99_ns", std::nan("")}, {"max_ns", 50'000}});
    const harness::Run timed = test::run_of({entry});
    EXPECT_THAT(latency_chart(judge(timed).families.at(0).groups.at(0)),
                testing::AllOf(HasSubstr("100 µs"), Not(HasSubstr("nan"))));
}

}  // namespace
}  // namespace tare::harness
