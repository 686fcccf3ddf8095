// Whole tables, as bench_profiler and a tare::Bench measure and save them. Nothing here depends on
// how long anything took.

#include <set>

#include "harness/runs/results.hpp"
#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST_F(Commands, TheClockFilterOpensWithTheClocksAndSavesWhatElseItCaught) {
    const Result result =
        bench("--benchmark_filter='clock.*/(empty|deep_wide)/' --benchmark_out=run.json");
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, StartsWith("clock: ns added per range"));
    EXPECT_THAT(result.out, ContainsRegex("jitter on deep_wide[^\n]*\n[^\n]*\nno_profiler "));
    EXPECT_THAT(result.out, HasSubstr("\ncoarse cannot time short ranges"));
    EXPECT_THAT(result.out, HasSubstr("also caught ladder/clock_gettime, accuracy/clock_gettime."));
    EXPECT_EQ(tare("table run.json").out, result.out);
    EXPECT_THAT(tare("table run.json --detail").out, HasSubstr("ladder on deep_wide"));

    std::set<double> floors;
    std::set<double> baselines;
    const json rows = saved()["benchmarks"];
    EXPECT_EQ(rows[0]["name"], "ladder/clock_gettime/empty/manual_time");
    for (const json& row : rows) {
        if (row["name"].get<std::string>().starts_with("clock/")) {
            floors.insert(row["floor_ns"].get<double>());
            baselines.insert(row["baseline_ns"].get<double>());
        }
    }
    EXPECT_EQ(floors.size(), 1U);
    EXPECT_EQ(baselines.size(), 2U);
}

TEST_F(Commands, AFilterThatSelectsOnlySuchRowsShowsThem) {
    const std::string filter = "--benchmark_filter=ladder/clock_gettime/empty ";
    const std::string brief = bench(filter).out;
    EXPECT_THAT(brief, StartsWith("ladder: ns added per range"));
    EXPECT_THAT(brief, Not(HasSubstr("one iteration, µs")));
    EXPECT_THAT(bench(filter + "--tare_detail").out, HasSubstr("one iteration, µs"));
}

TEST_F(Commands, AggregatesHaveACpuTimeToo) {
    ASSERT_EQ(bench("--benchmark_filter=ladder/tare/empty --benchmark_repetitions=2 "
                    "--benchmark_out=run.json")
                  .status,
              0);
    const std::vector<harness::Entry> rows = harness::read_results(scratch / "run.json").entries;
    ASSERT_EQ(rows.at(2).aggregate, "mean");
    EXPECT_GT(rows[2].cpu_time_ns, 0);
    EXPECT_NEAR(rows[2].cpu_time_ns, (rows[0].cpu_time_ns + rows[1].cpu_time_ns) / 2, 1e-6);
    EXPECT_NE(rows[0].real_time_ns, rows[1].real_time_ns);
    EXPECT_THAT(read_file(scratch / "run.json"), Not(HasSubstr("tare_cpu")));
}

TEST_F(Commands, AFailedSelfCheckIsSavedAndHeeded) {
    const Result result =
        run(TARE_BROKEN_SUITE,
            "--benchmark_filter=misled --benchmark_min_time=0.001 --benchmark_out=run.json");
    EXPECT_THAT(result.out, HasSubstr("distrust this run"));
    EXPECT_THAT(saved()["context"].value("tare_distrust", ""),
                StartsWith("test/misled/empty found"));
    EXPECT_THAT(tare("compare run.json run.json").out, HasSubstr("a self-check failed"));
    EXPECT_THAT(tare("history add run.json --dir history").err, HasSubstr("leave its times out"));
    EXPECT_THAT(tare("history check --dir history").said(),
                HasSubstr("are left out, because test/misled"));
    EXPECT_EQ(tare("history report --dir history --out site").status, 0);
}

TEST_F(Commands, AWorkloadWhoseRangesVaryGetsATableByTheirMean) {
    const Result result =
        run(TARE_OWN_BENCH,
            "--benchmark_filter=collected --benchmark_min_time=0.001 --benchmark_out=run.json");
    ASSERT_EQ(result.status, 0) << result.err;
    const json row = saved()["benchmarks"].at(1);
    EXPECT_EQ(row["name"], "workload/tare/collected/manual_time");
    EXPECT_NEAR(row["ranges"], 10.25, 0.15);
    for (const auto& [index, variant] : {std::pair{5U, "sampling"}, {6U, "streaming"}}) {
        const json mode = saved()["benchmarks"].at(index);
        EXPECT_EQ(mode["name"], std::string{"workload/tare_"} + variant + "/collected/manual_time");
        EXPECT_NEAR(mode["ranges"], 10.25, 0.15);
        // A range takes 12 bytes in memory.
        EXPECT_LT(mode["bytes_per_range"], 10);
    }
}

TEST_F(Commands, AWorkloadsThreadMayExitAtAnyTime) {
    // Freed memory is overwritten, and a stack is unmapped with its thread, so that a use is seen.
    const Result result = run(
        "env",
        "MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.pthread.stack_cache_size=0 " TARE_OWN_BENCH
        " --benchmark_filter=/tare/handed_on --benchmark_min_time=0.001 --benchmark_out=run.json");
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(saved()["benchmarks"].at(0)["ranges"], 1);
}

TEST_F(Commands, AUsersOwnClockThatCannotTimeRangesIsNotRecommended) {
    const Result result =
        run(TARE_OWN_BENCH, "--benchmark_filter=own/.*/empty --benchmark_min_time=0.001");
    EXPECT_THAT(result.out, HasSubstr("\nseconds cannot time short ranges"));
    EXPECT_THAT(result.out, HasSubstr("\ntare: on empty it "));
}

}  // namespace
}  // namespace tare::test
