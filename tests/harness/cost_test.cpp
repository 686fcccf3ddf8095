// tare cost: its arithmetic and advice on made-up runs, and all that is no time on real ones.

#include "harness/live/cost/advice.hpp"
#include "harness/live/cost/cost_report.hpp"
#include "profiler/render/format.hpp"
#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using harness::CostRow;
using nlohmann::json;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

struct MadeUpCost {
    double added_pct;
    /// Of the name "probe". "hash" has the rest.
    double probe_pct;
};

/// Six rounds of a program of a second with a million ranges, on a machine that slows by a third.
/// Sampling adds 2%, and gives `probe` 90%.
std::vector<CostRow> rows_with_clocks(MadeUpCost fenced, MadeUpCost unordered) {
    using enum harness::CostVariant::Kind;
    std::vector<harness::VariantRuns> variants;
    const auto add = [&](const harness::CostVariant& variant, MadeUpCost cost) {
        harness::VariantRuns& runs = variants.emplace_back(harness::VariantRuns{variant});
        for (std::size_t round = 0; round < 6; ++round) {
            const double wall_ns = 1e7 * (100 + cost.added_pct) * (round % 2 == 0 ? 0.85 : 1.15);
            runs.samples.push_back(
                {round, {wall_ns, 2 * wall_ns}, variant.is_recorded() ? 1e6 : 0});
            runs.shares.add_run({{"probe", cost.probe_pct}, {"hash", 100 - cost.probe_pct}});
        }
        runs.shares = variant.is_recorded() ? runs.shares : harness::ProfileShares{};
    };
    add({"off", off}, {});
    add({"sampling", sampling, "TARE_MODE=sample"}, {2, 90});
    add({"tracing", tracing}, fenced);
    add({"tracing_unordered", tracing, "TARE_CLOCK=tsc"}, unordered);
    return cost_rows(variants);
}

TEST(CostRows, GiveTheAddedTimeForARunAndForARangeAndTheBentNames) {
    const std::vector<CostRow> rows = rows_with_clocks({50, 89.5}, {20, 10});
    EXPECT_NEAR(rows[2].wall.percent.value, 50, 1e-6);
    EXPECT_NEAR(rows[2].wall.range_ns, 500, 1e-6);
    EXPECT_NEAR(rows[2].cpu.range_ns, 1000, 1e-6);
    // What the rounds share is jitter, but does not widen the interval.
    EXPECT_NEAR(rows[2].jitter_pct, 16.4, 0.1);
    EXPECT_LT(rows[2].wall.percent.half_width(), 1);
    const std::string text = Result{0, render_text(cost_report("app", rows, {}), false), ""}.said();
    EXPECT_THAT(text, HasSubstr("80.0 ±0.0\n"));
    EXPECT_THAT(
        text, testing::ContainsRegex(
                  "\ntracing_unordered is wrong here. It gives .*probe 10.0% for a sampled 90.0%"));
    EXPECT_THAT(text, testing::Not(HasSubstr("\ntracing gives")));
    EXPECT_THAT(text, EndsWith("use tracing (TARE_TRACE=run.tare), which adds 50.0% and "
                               "misattributes 0.5% of the time.\n"));
}

TEST(CostAdvice, IsFirstWhatIsRightAndThenWhatIsCheap) {
    EXPECT_EQ(advise(rows_with_clocks({4, 90}, {1, 90})).variant, "tracing");
    EXPECT_EQ(advise(rows_with_clocks({30, 90}, {4, 89})).variant, "tracing_unordered");
    EXPECT_EQ(advise(rows_with_clocks({30, 90}, {4, 10})).variant, "sampling");
    EXPECT_THAT(advise(rows_with_clocks({1, 70}, {1, 10})).sentence,
                HasSubstr("no clock traced this program right"));
}

TEST(ProfileScore, DifferencesBetweenRunsAreNotCalledBent) {
    harness::ProfileShares traced;
    harness::ProfileShares sampled;
    for (const double first : {30, 50, 70}) {
        traced.add_run({{"first", first + 10}, {"second", 90 - first}});
        sampled.add_run({{"first", first}, {"second", 100 - first}});
    }
    const harness::ProfileScore score =
        score_profile(traced, sampled).value_or(harness::ProfileScore{});
    EXPECT_NEAR(score.misattributed_pct, 10, 1e-9);
    EXPECT_NEAR(score.error_pct, 2.776 * 16.33, 0.1);
    EXPECT_TRUE(score.bent.empty());
    EXPECT_FALSE(score_profile(traced, {}));
}

class Cost : public Commands {
protected:
    /// Two rounds. Settings that it inherits must not reach the program.
    [[nodiscard]] Result cost(const std::string& arguments) const {
        return shell(scratch, "TMPDIR=$PWD TARE_TRACE=own.tare TARE_MODE=sample " +
                                  in_quotes(TARE_COMMAND) + "cost --budget 0.001 " + arguments);
    }
    static std::map<std::string, json> by_variant(const Result& result) {
        std::map<std::string, json> rows;
        for (const json output = json::parse(result.out); const json& row : output["rows"]) {
            rows[row["variant"]] = row;
        }
        return rows;
    }
};

TEST_F(Cost, CountsTheRangesOfEveryProcessInEveryModeAndLeavesNothing) {
    const Result result = cost("--format json -- " + in_quotes(TARE_PLAIN_PROGRAM) + "8");
    EXPECT_EQ(result.status, 0) << result.err;
    std::map<std::string, json> rows = by_variant(result);
    EXPECT_EQ(rows["off"]["overhead_pct"], 0);
    EXPECT_EQ(rows["off"]["written_bytes"], 0);
    for (const char* variant : {"sampling", "tracing", "flight_recorder"}) {
        EXPECT_EQ(rows[variant]["ranges"], 300) << variant;
        EXPECT_GT(rows[variant]["written_bytes"], 0);
        EXPECT_GT(rows[variant]["peak_bytes"], 8 << 20);
        EXPECT_TRUE(rows[variant]["cpu_overhead_pct"].is_number());
    }
    EXPECT_EQ(scratch.files(), 0);
}

TEST_F(Cost, AProgramWithNoRangesGetsOtherProfilersAndIsToldHowToAddSome) {
    const std::string arguments =
        R"(--with 'logger=head -c 5000 /dev/zero >$TMPDIR/log; LOGGED=yes' --with broken=no-such-profiler )"
        R"(-- sh -c 'echo "$0 $LOGGED" >>seen' 'a $b')";
    const Result result = cost("--format json " + arguments);
    EXPECT_EQ(result.status, 1);
    std::map<std::string, json> rows = by_variant(result);
    EXPECT_THAT(rows,
                ElementsAre(testing::Key("broken"), testing::Key("logger"), testing::Key("off")));
    EXPECT_NEAR(rows["logger"]["written_bytes"], 5000, 10);
    EXPECT_THAT(rows["broken"]["failure"], HasSubstr("no-such-profiler: not found"));
    EXPECT_THAT(read_file(scratch / "seen"), HasSubstr("a $b yes\n"));
    EXPECT_THAT(cost(arguments).said(),
                HasSubstr("made no range, so tare has nothing to record. To add some"));
}

TEST_F(Cost, NamesTheFilesThatAnotherProfilerLeaves) {
    EXPECT_THAT(cost("--with 'messy=touch messy.data;' -- ls").said(),
                HasSubstr("this folder has new files: messy.data."));
}

TEST_F(Cost, BadUsageOrAProgramThatFailsNamesItsCause) {
    for (const auto& [arguments, cause] :
         {std::pair{"", "needs a program"},
          {"-- false", "with no profiler, \"false\" exited with status 1"},
          {"-- cat", "reads its standard input"},
          {"--with perf -- true", "expected NAME=PREFIX"},
          {"--with off=nice -- true", "another row has that name"}}) {
        const Result result = cost(arguments);
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace tare::test
