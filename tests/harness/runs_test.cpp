#include <gmock/gmock.h>

#include "harness/runs/judgement.hpp"
#include "harness/runs/results.hpp"
#include "tests/harness/made_up_run.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using test::entry;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Reader, OpensFormatOneWhole) {
    const harness::Run run = read_run(test::fixture("run_format_1.json"));
    ASSERT_EQ(run.rows.size(), 4U);
    EXPECT_EQ(run.rows[2].name(), "alloc/read_touch/empty");
    EXPECT_EQ(run.rows[2]["ranges"], 100);
    EXPECT_NEAR(run.rows[2]["page_faults"], 2.9, 0.1);
    EXPECT_EQ(run.rows[2].counters.size(), 31U);
    EXPECT_EQ(run.rows[3].status, Status::unavailable);
    EXPECT_EQ(run.fact(context_key::benchmark_version), "1.7.1");
}

TEST(Repetitions, GiveTheMedianWithAnIntervalThatCoversThemAll) {
    Entry deviation = entry("f/v/s", 999);
    deviation.aggregate = "stddev";
    const Row row =
        make_run({}, {entry("f/v/s", 10), entry("f/v/s", 30), entry("f/v/s", 12), deviation})
            .rows.at(0);
    EXPECT_EQ(row["overhead_ns"], 12);
    EXPECT_EQ(row["overhead_lo_ns"], 9.5);
    EXPECT_EQ(row["overhead_hi_ns"], 30.5);
}

TEST(Repetitions, FallBackOnTheMeanAndFailIfOneFailed) {
    Entry mean = entry("f/v/s", 7);
    mean.aggregate = "mean";
    EXPECT_EQ(make_run({}, {mean}).rows.at(0)["overhead_ns"], 7);
    Entry broken = entry("f/v/s", 0);
    broken.error = "no memory";
    EXPECT_EQ(make_run({}, {entry("f/v/s", 7), broken}).rows.at(0).status, Status::failed);
}

std::vector<std::string> marks(const std::vector<Entry>& entries) {
    const Judgement judgement = judge(make_run({}, entries));
    std::vector<std::string> all;
    for (const JudgedRow& judged : judgement.groups.at(0).rows) {
        all.push_back(judged.within_noise ? "~" : std::to_string(judged.tie));
    }
    return all;
}

TEST(Judgement, ClaimsNoDifferenceInsideTheIntervalOrTheLayoutAllowance) {
    // The baseline is 100 ns a range, so layout is allowed about 1 ns.
    EXPECT_THAT(marks({entry("f/wide/s", 10, 11), entry("f/small/s", 1.2), entry("f/real/s", 2),
                       entry("f/faster/s", -5)}),
                ElementsAre("~", "~", "0", "0"));
}

TEST(Judgement, ClaimsNoDifferenceBelowTheControlsButTheControlCanFail) {
    const std::vector entries{entry("f/control/s", -6), entry("f/a/s", 5), entry("f/b/s", 20)};
    EXPECT_THAT(marks(entries), ElementsAre("0", "~", "0"));
    EXPECT_THAT(judge(make_run({}, entries)).warnings,
                ElementsAre(HasSubstr("f/control/s differs")));
}

TEST(Judgement, CallsTiesTies) {
    EXPECT_THAT(marks({entry("f/a/s", 51), entry("f/b/s", 20), entry("f/c/s", 50),
                       entry("f/d/s", 21), entry("f/e/s", 90)}),
                ElementsAre("2", "1", "2", "1", "0"));
}

TEST(Judgement, ADifferenceThatTheMachinesPaceExplainsIsATie) {
    std::vector entries{entry("f/a/s", 10), entry("f/b/s", 15)};
    EXPECT_THAT(marks(entries), ElementsAre("0", "0"));
    entries[1].counters["baseline_ns"] = 1700;
    EXPECT_THAT(marks(entries), ElementsAre("1", "1"));
}

TEST(Judgement, WarnsOnlyWhenThereIsCause) {
    const auto warnings = [](const std::string& counter, double value) {
        std::vector entries{entry("f/a/s", 1000), entry("f/b/s", 30), entry("f/c/s", 30)};
        entries[0].counters[counter] = value;
        return judge(make_run({}, entries)).warnings;
    };
    EXPECT_THAT(warnings("noise_pct", 5), IsEmpty());
    EXPECT_THAT(warnings("noise_pct", 40), Contains(HasSubstr("too noisy")));
    EXPECT_THAT(warnings("baseline_ns", 1600), Contains(HasSubstr("changed speed")));
    EXPECT_THAT(warnings("known_ns", 950), IsEmpty());
    EXPECT_THAT(warnings("known_ns", 1200), Contains(HasSubstr("found 1000 ns of a known 1200")));
    EXPECT_THAT(warnings("whole_blocks", 0), Contains(HasSubstr("overcharged")));
}

}  // namespace
}  // namespace tare::harness
