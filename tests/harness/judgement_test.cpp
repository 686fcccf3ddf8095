// Ties, ranks and warnings, on made-up runs.

#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "harness/judge/ranking.hpp"
#include "harness/judge/ties.hpp"
#include "tests/harness/made_up_run.hpp"

namespace tare::harness {
namespace {

using test::clock_row;
using test::entry;
using test::profiler;
using test::run_of;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> marks(const std::vector<Entry>& entries) {
    const Run run = run_of(entries);
    const Judgement judgement = judge(run);
    std::vector<std::string> all;
    for (const MarkedRow& marked : judgement.families.at(0).groups.at(0).rows) {
        all.push_back(marked.ties);
    }
    return all;
}

std::vector<std::string> warnings_on(const std::vector<Entry>& entries) {
    const Run run = run_of(entries);
    return judge(run).warnings;
}

TEST(Ties, FollowFromTheFiguresShownWhateverTheMachinesPaceWas) {
    std::vector apart{entry("f/a/s", 46.3, 0.9), entry("f/b/s", 65.1, 0.2)};
    apart[1].counters["baseline_ns"] = 1700;
    EXPECT_THAT(marks(apart), ElementsAre("", ""));
    // The wide interval overlaps both of the others, which are apart.
    EXPECT_THAT(marks({profiler("f/a/s", 39.6, 23.4), profiler("f/b/s", 33.4, 0.15),
                       profiler("f/c/s", 37.2, 0.5)}),
                ElementsAre("ab", "a", "b"));
}

TEST(Ties, NoDifferenceFromTheBaselineIsClaimedInsideTheIntervalOrTheAllowanceForLayout) {
    // The baseline is 100 ns a range, so layout is allowed about 1 ns.
    EXPECT_THAT(marks({entry("f/wide/s", 10, 11)}), ElementsAre("~"));
    EXPECT_THAT(marks({entry("f/small/s", 1), entry("f/real/s", 4), entry("f/faster/s", -5)}),
                ElementsAre("~", "", ""));
}

TEST(Ties, TwoRowsShareAMarkExactlyIfTheirIntervalsOverlap) {
    std::mt19937 random{1};
    std::uniform_real_distribution<double> value{-10, 60};
    std::exponential_distribution<double> half{0.2};
    const auto spelt_out = [](std::string mark) {
        if (const std::size_t dash = mark.find('-'); dash != std::string::npos) {
            for (char letter = mark[dash - 1]; letter < mark[dash + 1]; ++letter) {
                mark += letter;
            }
            mark.erase(dash, 1);
        }
        return mark;
    };
    for (int trial = 0; trial < 500; ++trial) {
        std::vector<Estimate> intervals(12);
        for (Estimate& interval : intervals) {
            const double centre = value(random);
            const double width = half(random);
            interval = {centre, centre - width, centre + width};
        }
        const std::vector<std::string> all = tie_marks(intervals);
        for (std::size_t a = 0; a < all.size(); ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                ASSERT_EQ(spelt_out(all[a]).find_first_of(spelt_out(all[b])) != std::string::npos,
                          std::abs(intervals[a].value - intervals[b].value) <=
                              intervals[a].half_width() + intervals[b].half_width())
                    << trial;
            }
        }
    }
}

TEST(Warnings, ComeOnlyWhenThereIsCause) {
    const auto warnings = [](const std::string& counter, double value) {
        std::vector entries{entry("f/a/s", 1000), entry("f/b/s", 30), entry("f/c/s", 30)};
        entries[0].counters[counter] = value;
        return warnings_on(entries);
    };
    EXPECT_THAT(warnings("noise_pct", 5), IsEmpty());
    EXPECT_THAT(warnings("noise_pct", 40), Contains(HasSubstr("too noisy")));
    EXPECT_THAT(warnings("baseline_ns", 1600), Contains(HasSubstr("changed speed")));
    EXPECT_THAT(warnings("known_ns", 950), IsEmpty());
    EXPECT_THAT(warnings("known_ns", 1200), Contains(HasSubstr("found 1000 ns of a known 1200")));
    EXPECT_THAT(warnings_on({entry("f/control/s", 1)}), IsEmpty());
    EXPECT_THAT(warnings_on({entry("f/control/s", -6)}),
                ElementsAre(HasSubstr("f/control/s differs by -6 ns")));
}

TEST(Warnings, ARecorderThatBecameSlowerFailsNoSelfCheck) {
    Entry check = test::failed_check();
    EXPECT_THAT(warnings_on({check}), ElementsAre(HasSubstr("distrust this run")));
    check.counters["recorder_ns"] = 480;
    EXPECT_THAT(warnings_on({check}), IsEmpty());
}

/// "1 a= faster": the rank, the variant, whether it ties with any, and the verdict.
std::vector<std::string> ranked(const std::vector<Entry>& entries, const std::string& against) {
    const Run run = run_of(entries);
    const std::vector<Ranking> rankings = rank_variants(judge(run), against, 0.01);
    std::vector<std::string> lines;
    for (const RankedRow& row : rankings.at(0).rows) {
        lines.push_back(std::to_string(row.rank) + ' ' + row.marked.row->variant +
                        (row.is_tied ? "= " : " ") +
                        (row.is_reference() ? "reference" : name_of(row.verdict)));
    }
    return lines;
}

TEST(Ranking, CallsTiesTiesAndTakesAnyReference) {
    const std::vector entries{profiler("f/c/s", 50), profiler("f/a/s", 20),
                              profiler("f/b/s", 20.5)};
    EXPECT_THAT(ranked(entries, "c"), ElementsAre("1 a= faster", "1 b= faster", "3 c reference"));
    EXPECT_THAT(ranked(entries, ""),
                ElementsAre("1 a= reference", "1 b= inconclusive", "3 c slower"));
    EXPECT_THROW(ranked(entries, "typo"), std::runtime_error);
}

TEST(Ranking, MoreRepetitionsTellCloseRowsApart) {
    std::vector<Entry> entries;
    for (const char* verdict : {"inconclusive", "slower"}) {
        entries.insert(entries.end(), {profiler("f/a/s", 50, 3), profiler("f/b/s", 55, 3)});
        EXPECT_THAT(ranked(entries, "a").at(1), testing::EndsWith(verdict));
    }
}

TEST(Ranking, AClockThatCannotTimeShortRangesIsNeitherRankedNorTheReference) {
    const std::vector entries{clock_row("f/coarse/s", 10, 4e6, 0), clock_row("f/tsc/s", 30, 1, 104),
                              clock_row("f/chrono/s", 60, 1, 190)};
    for (const char* against : {"", "coarse"}) {
        EXPECT_THAT(ranked(entries, against),
                    ElementsAre("1 tsc reference", "2 chrono slower", "0 coarse not_comparable"));
    }
}

TEST(Ranking, ARunThatFailedItsSelfCheckGetsNoVerdicts) {
    EXPECT_THAT(ranked({profiler("f/a/s", 20), profiler("f/b/s", 90), test::failed_check()}, ""),
                ElementsAre("1 a reference", "2 b not_comparable"));
}

}  // namespace
}  // namespace tare::harness
