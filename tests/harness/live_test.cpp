// tare compare --run on programs that make it hard. Their times are made up.

#include <sched.h>

#include <csignal>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/live/explanation.hpp"
#include "harness/runs/results.hpp"
#include "harness/system/process.hpp"
#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Live : public Commands {
protected:
    Live() {
        std::filesystem::create_symlink(TARE_AWKWARD, scratch / "old");
        std::filesystem::create_symlink(TARE_AWKWARD, scratch / "new");
    }
    [[nodiscard]] Result compare(const std::string& how, const std::string& flags) const {
        return shell(scratch, "AWKWARD=" + how + ' ' + in_quotes(TARE_COMMAND) +
                                  "compare --run old new " + flags);
    }
    [[nodiscard]] Result explain(const std::string& flags, const std::string& before = "") const {
        return shell(scratch, before + in_quotes(TARE_COMMAND) + "compare --run " +
                                  in_quotes(TARE_PARSER) + in_quotes(TARE_SLOWER_PARSER) +
                                  "--explain --noise 0 " + flags);
    }
};

TEST_F(Live, ASlowFirstIterationDoesNotHideTheRestAndABurstIsNotMissed) {
    const Result result = compare("unsteady", "--format json");
    EXPECT_THAT(verdicts(result),
                ElementsAre("once/manual_time slower", "in_each_call/manual_time slower",
                            "bursts/manual_time slower"));
    const json rows = json::parse(result.out)["rows"];
    EXPECT_NEAR(rows[0]["change"], 0.5, 0.02);
    EXPECT_NEAR(rows[1]["change"], 0.5, 0.02);
    EXPECT_NEAR(rows[2]["change"], 0.5, 0.06);
    EXPECT_THAT(rows[2]["note"], HasSubstr("the cost comes in bursts"));
}

TEST_F(Live, AFlagThatWouldKeepTheResultsFromUsIsRefusedByName) {
    const Result result = compare("plain", "-- --benchmark_out=x");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("--benchmark_out cannot be passed"));
}

TEST_F(Live, ABaseThatCrashesInEveryRowIsNoPass) {
    const Result result = compare("all_crash", "");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.out, StartsWith("Nothing could be compared: 2 not comparable."));
    EXPECT_THAT(result.said(), HasSubstr("sort/manual_time: failed in the base: the program exited "
                                         "with status 3, and last said: the fixture, whose path is "
                                         "long enough to be cut from a table, is missing"));
}

TEST_F(Live, ACrashCostsOnlyItsOwnRowEvenWhereRowsShareAProcess) {
    EXPECT_THAT(verdicts(compare("one_crash", "--budget 0.001 --noise 0 --format json")),
                ElementsAre("quick_sort/manual_time not_comparable", "sort/manual_time slower"));
}

TEST_F(Live, ACrashThatNoRowRepeatsAloneStillFails) {
    EXPECT_THAT(verdicts(compare("crash_together", "--budget 0.001 --format json")),
                ElementsAre("quick_sort/manual_time failed", "sort/manual_time failed"));
}

TEST_F(Live, AHangCostsOnlyItsOwnRowAndNoneOfTheBudget) {
    setenv("AWKWARD", "hang", 1);
    std::filesystem::current_path(scratch / "");
    const harness::Sides sides =
        harness::run_live("old", "new", {.limits = {.budget_seconds = 0.001, .timeout_seconds = 3}},
                          [](const std::string& /*progress*/) {});
    std::filesystem::current_path("/");
    unsetenv("AWKWARD");
    const harness::Comparison comparison = harness::compare(sides, {.noise = 0});
    ASSERT_EQ(comparison.rows.size(), 2U);
    EXPECT_THAT(comparison.rows[0].note, HasSubstr("the base: the program had not finished after"));
    EXPECT_EQ(comparison.rows[1].verdict, harness::Verdict::slower);
}

TEST_F(Live, OnePairShowsNothingAndAnUnreachedRowFailsOnlyStrict) {
    const Result result = compare("many", "--budget 0.001");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.said(), StartsWith("No regression found: 51 inconclusive. Could have missed "
                                          "any slowdown; any cost that comes less than once in "));
    EXPECT_THAT(result.said(),
                testing::ContainsRegex("; anything in the [0-9]+ rows? not compared"));
    EXPECT_EQ(compare("many", "--budget 0.001 --strict").status, 1);
}

TEST_F(Live, LoggingOnTheFirstNamesLineIsNoPartOfIt) {
    EXPECT_THAT(
        verdicts(compare("chatty", "--filter quick --budget 0.001 --noise 0 --format json")),
        ElementsAre("quick_sort/manual_time slower"));
    EXPECT_THAT(verdicts(compare("chatty", "--budget 0.001 --noise 0 --format json")),
                ElementsAre("quick_sort/manual_time slower", StartsWith("sort/manual_time ")));
}

TEST_F(Live, AnInterruptLeavesNoFileAndNoProcess) {
    // A shell would have a background job ignore the interrupt.
    const Result result = shell(scratch, R"sh(mkdir tmp
        AWKWARD=hang TMPDIR=$PWD/tmp env --default-signal=INT ')sh" TARE_COMMAND
                                         R"sh(' compare --run old new &
        until [ -s hanging ]; do kill -0 $! || exit; sleep 0.01; done
        ls tmp/*/left | wc -l; kill -INT $!; wait $!; echo $?
        ls -A tmp; kill -0 "$(cat hanging)" || echo gone)sh");
    EXPECT_EQ(result.out, "1\n" + std::to_string(128 + SIGINT) + "\ngone\n");
}

TEST_F(Live, OurOwnProgramTakesATurnForEachSample) {
    harness::Process process{{TARE_BENCH, "--benchmark_filter=ladder/tare/empty",
                              "--benchmark_min_time=0", "--benchmark_out=" + scratch / "run.json"},
                             {.out = scratch / "out", .turns = harness::TurnTerms{sched_getcpu()}}};
    int turns = 0;
    for (; !process.has_ended(); ++turns) {
        process.take_turn();
    }
    EXPECT_EQ(process.failure(), "");
    const harness::Results results = harness::read_results(scratch / "run.json");
    EXPECT_GT(turns, results.entries.at(0)[harness::counter::samples]);
}

TEST_F(Live, OurOwnProgramMakesASustainedRunWhenItIsAskedTo) {
    harness::Process process{
        {TARE_BENCH, "--benchmark_filter=(seldom_stall|ladder/tare)/(empty|deep_wide)/",
         "--benchmark_min_time=0", "--benchmark_out=" + scratch / "run.json"},
        {.out = scratch / "out",
         .turns = harness::TurnTerms{.cpu = sched_getcpu(), .sustained_seconds = 0.01}}};
    process.run_to_end();
    std::vector<std::string> sustained;
    for (const harness::Entry& entry : harness::read_results(scratch / "run.json").entries) {
        if (entry[harness::counter::sustained_for_ns] > 0) {
            sustained.push_back(harness::short_name(entry.name));
        }
    }
    EXPECT_THAT(sustained, testing::UnorderedElementsAre("ladder/tare/deep_wide",
                                                         "selfcheck/seldom_stall/empty",
                                                         "selfcheck/seldom_stall/deep_wide"));
}

TEST_F(Live, ExplainBlamesTheTimedFunctionThatDoesMoreAndSaysWhenNoneDoes) {
    if (shell(scratch, "command -v valgrind").status != 0) {
        GTEST_SKIP() << "Valgrind is not installed";
    }
    const json rows = json::parse(explain("--format json").out)["rows"];
    ASSERT_EQ(rows[0]["functions"].size(), 1U) << rows;
    const json& blamed = rows[0]["functions"][0];
    EXPECT_EQ(blamed["name"], "(anonymous namespace)::checksum()");
    EXPECT_NEAR(
        blamed["new_instructions"].get<double>() / blamed["base_instructions"].get<double>(), 3,
        0.1);
    EXPECT_EQ(rows[1]["functions"], json::array());
    EXPECT_THAT(rows[1]["note"], HasSubstr("memory, code layout or the machine"));

    const std::string comment = explain("--budget 0.001 --filter /checked --format markdown").out;
    EXPECT_THAT(comment,
                testing::ContainsRegex("<details>.*Why parse/checked.*checksum.*</details>"));
}

TEST(Explanation, SmallChangesAreListedOnlyIfTheyAddUp) {
    harness::FunctionCounts base{{}, 10'000};
    for (int index = 0; index < 10; ++index) {
        base.functions[std::to_string(index)] = 1000;
    }
    harness::FunctionCounts next = base;
    next.functions["0"] += 10;
    next.total += 10;
    EXPECT_THAT(harness::changed_functions(base, next), testing::IsEmpty());
    for (auto& [name, instructions] : next.functions) {
        instructions += 5;
        next.total += 5;
    }
    const std::vector<harness::FunctionChange> changes = harness::changed_functions(base, next);
    ASSERT_EQ(changes.size(), 10U);
    EXPECT_EQ(changes.front().name, "0");
}

TEST_F(Live, ExplainWithoutValgrindSaysWhatToInstallAndStillJudges) {
    const Result result = explain("--budget 0.001 --filter /checked", "PATH=/nowhere ");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.said(), HasSubstr("apt-get install valgrind"));
}

}  // namespace
}  // namespace tare::test
