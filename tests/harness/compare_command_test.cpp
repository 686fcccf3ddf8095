// tare compare, run as users run it. No verdict here depends on a real time.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class CompareCommand : public testing::Test {
protected:
    CompareCommand() {
        std::filesystem::create_symlink(TARE_SCRIPTED, scratch / "old");
        std::filesystem::create_symlink(TARE_SCRIPTED, scratch / "new");
    }
    [[nodiscard]] Result compare(const std::string& arguments) const {
        return shell(scratch, in_quotes(TARE_COMMAND) + "compare " + arguments);
    }

    Scratch scratch;
};

TEST_F(CompareCommand, RunsAnyGoogleBenchmarkProgram) {
    const Result result = compare("--run old new --format json");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(verdicts(result),
                ElementsAre("same<int>(a+b)[1]/manual_time same", "slowed/manual_time slower",
                            "crashes/manual_time failed", "added/manual_time added",
                            "removed/manual_time removed"));
    EXPECT_NEAR(json::parse(result.out)["rows"][1]["change"], 0.05, 1e-9);
    EXPECT_THAT(result.out, HasSubstr("exited with status 3, and last said: out of luck"));
}

TEST_F(CompareCommand, TakesAFilterAndPassesArgumentsOn) {
    const Result result = compare(
        "--run old new --filter slowed --budget 0.2 --noise 0 --threshold 10% --format json -- "
        "--benchmark_repetitions=2");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(verdicts(result), ElementsAre("slowed/manual_time same"));
    EXPECT_THAT(
        compare("--run old new -- --benchmark_color=nonsense --benchmark_time_unit=nonsense").err,
        testing::StartsWith("tare: ./old: "));
}

TEST_F(CompareCommand, AFilterAmongTheProgramsOwnArgumentsPicksTheRows) {
    EXPECT_THAT(
        verdicts(compare(
            "--run old new --budget 0.001 --noise 0 --format json -- --benchmark_filter=slowed")),
        ElementsAre("slowed/manual_time slower"));
}

TEST_F(CompareCommand, JudgesOurOwnProgramsBytesAndCountsItsInstructions) {
    const std::string bench = in_quotes(TARE_BENCH);
    const std::string limits = scratch.write("b.json", R"({"tare_budgets": 2, "budgets":
        [{"name": "ladder", "counter": "instructions_per_range", "max": 10}]})");
    const json output = json::parse(
        compare("--run " + bench + bench +
                "--filter ladder/tare/empty --budget 0.01 --format json --budgets " + limits)
            .out);
    const json& rows = output["rows"];
    EXPECT_EQ(rows.front()["metric"], "overhead_ns");
    EXPECT_EQ(rows.back()["metric"], "bytes_per_range");
    EXPECT_EQ(rows.back()["verdict"], "same");
    if (shell(scratch, "command -v valgrind").status == 0) {
        EXPECT_GT(rows.front()["new_instructions"], 10);
        EXPECT_EQ(output["broken_budgets"], 1);
        EXPECT_EQ(rows.front()["new_instructions"], rows.front()["base_instructions"]);
    }
}

TEST_F(CompareCommand, FoldersOfProcessesNeedNoMargin) {
    ASSERT_EQ(shell(scratch,
                    "for side in old new; do mkdir $side.d; for i in 1.json 2.json 3.csv; do "
                    "./$side --benchmark_filter=slowed "
                    "--benchmark_out=$side.d/$i --benchmark_out_format=${i#*.}; done; done")
                  .status,
              0);
    EXPECT_THAT(compare("old.d new.d").out, testing::StartsWith("Regression: 1 slower."));
    EXPECT_THAT(compare("old.d/1.json new.d/3.csv").out,
                testing::StartsWith("No regression found: 1 inconclusive."));
}

TEST_F(CompareCommand, ABrokenBudgetFails) {
    const std::string run = in_quotes(fixture("run_format_1.json"));
    const std::string limits =
        "--budgets " +
        scratch.write(
            "b.json",
            R"({"tare_budgets": 1, "budgets": [{"name": "alloc", "counter": "bytes_per_range", "max": 8}]})");
    EXPECT_EQ(compare(run + run).status + compare(run).status, 0);
    for (const std::string& operands : {run, run + run}) {
        const Result result = compare(operands + limits);
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.out, HasSubstr("BROKEN"));
    }
}

TEST_F(CompareCommand, ARateThatFallsIsNeverCalledFasterUnasked) {
    for (const std::string flops : {"100", "26"}) {
        static_cast<void>(scratch.write(
            flops + ".json",
            R"({"context": {}, "benchmarks": [{"name": "gemm", "iterations": 1, "real_time": 5,
                "cpu_time": 5, "time_unit": "ns", "FLOPS": )" +
                flops + "}]}"));
    }
    const std::string fall = "100.json 26.json --metric FLOPS";
    const Result unknown = compare(fall);
    EXPECT_EQ(unknown.status, 2);
    EXPECT_THAT(unknown.err, HasSubstr("Add --higher-is-better or --lower-is-better"));
    EXPECT_THAT(compare(fall + " --higher-is-better").out, HasSubstr("1 slower"));
    EXPECT_THAT(compare(fall + " --lower-is-better").out, HasSubstr("1 faster"));
}

TEST_F(CompareCommand, BadUsageExitsTwoAndSaysWhy) {
    for (const auto& [arguments, cause] : std::map<std::string, std::string>{
             {"none.json none.json", "none.json: cannot be read"},
             {". .", "holds no .json or .csv"},
             {"a b c", "BASE and NEW"},
             {"a b --threshold lots", "a share such as 5%"},
             {"a --metric p99_ns", "needs two sides"},
             {"--run old ./none --metric FLOPS", "Add --higher-is-better or --lower-is-better"},
             {"a b --metric FLOPS --higher-is-better --lower-is-better", "excludes"},
             {"a b --budget 5", "requires --run"},
             {"--run old", "two programs"},
             {"--run old ./none", "./none: cannot be started"},
             {"--run old /bin/true", "Is it a Google Benchmark program?"},
             {"--run old new --filter typo", "matches no benchmark"}}) {
        const Result result = compare(arguments);
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_EQ(result.out, "");
    }
}

TEST_F(CompareCommand, TheSamplesGetTheirResults) {
    if (!exists(sample("benchmark"))) {
        GTEST_SKIP() << sample("benchmark") << " is not here";
    }
    for (const auto& [name, status, said] :
         {std::tuple{"odd.json", 1, "duplicate name"},
          {"odd.csv", 1, "no gpu"},
          {"nonfinite.csv", 0, "589 ns"},
          {"locale.json", 2, "line 25: this number is written for a locale"},
          {"empty.json", 2, "matches no benchmark"},
          {"truncated.json", 2, "cut off"},
          {"aborted.csv", 0, "1 inconclusive"}}) {
        const std::string path = in_quotes(sample("benchmark") / name);
        const Result result = compare(path + path);
        EXPECT_EQ(result.status, status) << name;
        EXPECT_THAT(result.said(), HasSubstr(said));
    }
}

TEST_F(CompareCommand, TwoRunsOfOneProgramOnAnUnevenMachineAreNoRegression) {
    if (!exists(sample("runs"))) {
        GTEST_SKIP() << sample("runs") << " is not here";
    }
    const std::array runs{in_quotes(sample("runs/same_1.json")),
                          in_quotes(sample("runs/same_2.json"))};
    for (const std::string& operands : {runs[0] + runs[1], runs[1] + runs[0]}) {
        const Result result = compare(operands + "--format json");
        EXPECT_EQ(result.status, 0);
        const json rows = json::parse(result.out)["rows"];
        ASSERT_GE(rows.size(), 20U);
        for (const json& row : rows) {
            if (row["metric"] == "overhead_ns" && row["base"] > 20) {
                EXPECT_NEAR(row["change"], row["new"].get<double>() / row["base"].get<double>() - 1,
                            1e-9);
            }
        }
    }
}

TEST_F(CompareCommand, AFileThatStopsHalfwayFailsOnlyStrict) {
    const std::string start = "name,real_time,time_unit\na,5,ns\n";
    const std::string operands = in_quotes(scratch.write("whole.csv", start + "b,7,ns\n")) +
                                 in_quotes(scratch.write("cut.csv", start));
    EXPECT_EQ(compare(operands).status, 0);
    const Result strict = compare(operands + "--strict");
    EXPECT_EQ(strict.status, 1);
    EXPECT_THAT(strict.out, testing::StartsWith("Incomplete, which fails --strict: 1 removed"));
    EXPECT_EQ(compare("cut.csv whole.csv --strict").status, 0);
}

TEST_F(CompareCommand, SidesWithNoRowInCommonAreNoPass) {
    const std::string headings = "name,real_time,time_unit\n";
    const Result result = compare(in_quotes(scratch.write("a.csv", headings + "a,5,ns\n")) +
                                  in_quotes(scratch.write("b.csv", headings + "b,5,ns\n")));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("no benchmark in common"));
}

TEST_F(CompareCommand, TimesFromAnotherCpuAreNoPass) {
    const std::string rows = "name,real_time,time_unit\na,5,ns\n";
    const Result result = compare(in_quotes(scratch.write("a.csv", "cpu_model: A\n" + rows)) +
                                  in_quotes(scratch.write("b.csv", "cpu_model: B\n" + rows)));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("another CPU"));
}

}  // namespace
}  // namespace tare::test
