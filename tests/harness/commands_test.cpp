// Both commands, run as users run them. Nothing here depends on how long anything took.

#include "tests/harness/commands.hpp"

#include <sys/prctl.h>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <tare/detail/time_stamp_counter.hpp>

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(Commands, EveryPromisedRowIsThere) {
    const Result listed = bench("--benchmark_list_tests");
    for (const char* row : {"ladder/no_profiler/empty",
                            "ladder/original/lstm",
                            "ladder/clock_gettime/deep_wide",
                            "ladder/touch_pages/deep_wide_8",
                            "ladder/const_char/deep_wide_20",
                            "ladder/original_syscall/elementwise",
                            "ladder/tare/empty",
                            "ladder/tare_chained/empty",
                            "clock/control/empty",
                            "clock/chrono/empty",
                            "clock/clock_gettime/empty",
                            "clock/syscall/empty",
                            "clock/coarse/empty",
                            "alloc/lazy/empty",
                            "alloc/read_touch/empty",
                            "alloc/write_touch/empty",
                            "alloc/pooled/empty",
                            "alloc/vector/empty",
                            "names/literal/empty",
                            "shapes/off/empty",
                            "shapes/flat/deep_wide",
                            "shapes/nested_vectors/lstm",
                            "threads/one_thread/empty",
                            "export/save/10m",
                            "tracer/unsampled/empty",
                            "tracer/original_every_100th/async_net",
                            "kernels/original/deep_wide",
                            "schema/full_subtyping/deep_wide",
                            "schema/fast_path/deep_wide",
                            "schema/by_reference/deep_wide"}) {
        EXPECT_THAT(listed.out, HasSubstr(std::string{row} + "/manual_time\n"));
    }
    EXPECT_THAT(listed.out, Not(HasSubstr("lstm_published")));
    EXPECT_THAT(bench("--benchmark_list_tests --tare_published_lstm").out,
                HasSubstr("lstm_published"));
}

TEST_F(Commands, AFilterMayEndWithTheNameThatTheTablesShow) {
    const auto listed = [&](const std::string& filter) {
        return bench("--benchmark_list_tests --benchmark_filter='" + filter + "'").out;
    };
    const std::string rows = listed("^names/.*/deep_wide$");
    EXPECT_THAT(rows, HasSubstr("names/literal/deep_wide/manual_time\n"));
    EXPECT_EQ(rows, listed("^names/.*/deep_wide/manual_time$"));
    EXPECT_THAT(listed("-/empty$"),
                testing::AllOf(HasSubstr("/deep_wide/"), Not(HasSubstr("/empty/"))));
}

TEST_F(Commands, EveryVariantRunsAndCarriesTheSameCounters) {
    // The other rows of `accuracy` have the subjects of the clock family, which scores them too.
    const Result result = bench(
        "--benchmark_filter='^([^a]|al)[a-z]*/.*/deep_wide/|every_iteration/async_net|"
        "^accuracy/(tare|tare_unordered|chained|sampling|sampling_one_core|wrong_on_purpose)/"
        "deep_wide/' --benchmark_out=run.json");
    ASSERT_EQ(result.status, 0) << result.err;
    const json run = saved();
    for (const char* key : {"tare_format", "commit", "compiler", "compiler_flags", "cpu_model",
                            "kernel", "clock_source", "benchmark_version"}) {
        EXPECT_NE(run["context"].value(key, ""), "") << key;
    }
    ASSERT_GT(run["benchmarks"].size(), 30U);
    for (const json& row : run["benchmarks"]) {
        SCOPED_TRACE(row["name"]);
        EXPECT_EQ(row.size(), run["benchmarks"][0].size());
        for (const char* counter :
             {"overhead_lo_ns", "overhead_hi_ns", "overhead_pct", "floor_ratio", "p50_ns", "p99_ns",
              "p999_ns", "max_ns", "stddev_ns", "bytes_per_range", "allocs_per_range",
              "page_faults"}) {
            EXPECT_TRUE(row.contains(counter)) << counter;
        }
        // A counter that was never measured would be there too, as 0.
        EXPECT_GE(row["samples"], 5);
        EXPECT_GE(row["jitter_samples"], 5);
        EXPECT_GE(row["max_ns"], row["p50_ns"]);
        EXPECT_GT(row["p50_ns"], 0);
        EXPECT_GE(row["cpu_time"], 0);
        EXPECT_EQ(row["cpu_time"] > 0, row["real_time"] > 0);
        EXPECT_LE(row["cpu_time"], 1.000001 * row["real_time"].get<double>());
        // Readings of usage come by time, and so add more bytes on a busy machine.
        if (row["name"] == "ladder/tare_without_usage/deep_wide/manual_time") {
            EXPECT_NEAR(row["bytes_per_range"], 12, 0.1);
        }
    }
    const auto has_a_time = [](const json& row) { return row["real_time"] > 0; };
    EXPECT_TRUE(std::ranges::any_of(run["benchmarks"], has_a_time));
    EXPECT_THAT(result.out, HasSubstr("added per call"));
    EXPECT_THAT(result.out, HasSubstr("resolution ns"));
    EXPECT_THAT(result.out + result.err, Not(HasSubstr("\x1b")));
    EXPECT_EQ(tare("table run.json").out, result.out);
}

TEST_F(Commands, RowsThatAreTimedWholeCarryTheSameCountersToo) {
    const Result result = bench(
        "--benchmark_filter='export/.*/1m|correction/tsc_fenced/100ns|ladder/tare/empty' "
        "--benchmark_out=run.json");
    ASSERT_EQ(result.status, 0) << result.err;
    const json rows = saved()["benchmarks"];
    ASSERT_EQ(rows.size(), 5U);
    for (const json& row : rows) {
        EXPECT_EQ(row.size(), rows[0].size()) << row["name"];
    }
    EXPECT_GT(rows[1]["bound_ns"], 0);
    EXPECT_LT(rows[3]["peak_bytes"], 4 << 20);  // A summary keeps nothing for each range.
    EXPECT_GT(rows[4]["peak_bytes"], 1 << 19);  // A save has a buffer.
    EXPECT_LT(rows[4]["peak_bytes"], 8 << 20);
    EXPECT_THAT(result.out, HasSubstr("per exported range"));
    EXPECT_EQ(tare("table run.json").out, result.out);
}

TEST_F(Commands, GrowthCountsResidentBytesAndEveryRange) {
    ASSERT_EQ(bench("--benchmark_filter=growth/pooled --benchmark_out=run.json").status, 0);
    const json row = saved()["benchmarks"].at(0);
    EXPECT_NEAR(row["bytes_per_range"], 12.1, 0.5);
    EXPECT_GT(row["range_p999_ns"], 0);
    EXPECT_LE(row["range_p999_ns"], row["range_p99999_ns"]);
    EXPECT_LE(row["range_p99999_ns"], row["range_max_ns"]);
    // Each refill lies inside one timed range, though the two are read from different clocks.
    EXPECT_GT(row["refill_max_ns"], 0);
    EXPECT_GE(row["range_max_ns"], 0.9 * row["refill_max_ns"].get<double>());
}

TEST_F(Commands, TheHotPathStaysShort) {
    if (run("valgrind", "--version").status != 0 || !detail::tsc_unavailable().empty()) {
        GTEST_SKIP() << "it takes Valgrind, and a TSC that can be trusted";
    }
    const Result result = bench(
        "--tare_instructions "
        "--benchmark_filter='^(linkage/(exe|sha)|ladder/tare_(off|chained)/empty)' "
        "--benchmark_out=run.json");
    ASSERT_EQ(result.status, 0) << result.err;
    const json rows = saved()["benchmarks"];
    // Chained, off, and push and pop in an executable and in a shared library.
    const std::array limits{32, 12, 46, 48};
    ASSERT_EQ(rows.size(), limits.size());
    for (std::size_t row = 0; row < limits.size(); ++row) {
        EXPECT_GT(rows[row]["instructions_per_range"], 2);
        EXPECT_LE(rows[row]["instructions_per_range"], limits[row]) << rows[row]["name"];
    }
}

TEST_F(Commands, TracysGuardRefusesAnyNetwork) {
    EXPECT_THAT(run(TARE_GUARDED, "").err, HasSubstr("unshare -rn"));
    EXPECT_EQ(scratch.files(), 0);
    if (run("unshare", "-rn true").status != 0) {
        GTEST_SKIP() << "there are no network namespaces here";
    }
    const std::string allowed = "TRACY_NO_SYS_TRACE=1 " + in_quotes(TARE_GUARDED);
    if (run("grep", "-q 127.0.0.1 /proc/net/fib_trie").status == 0) {
        EXPECT_EQ(run("env", allowed).status, 2);
    }
    EXPECT_EQ(run("unshare", "-rn " + in_quotes(TARE_GUARDED)).status, 2);
    EXPECT_EQ(run("unshare", "-rn env " + allowed).status, 0);
}

TEST_F(Commands, SummaryShowsATraceInEveryFormat) {
    const std::string summary = "summary " + in_quotes(fixture("trace_format_1.json"));
    const Result text = tare(summary);
    EXPECT_THAT(text.out, ContainsRegex("\nstep +1 +64.7 +1.50 +0.970 "));
    EXPECT_THAT(text.out, ContainsRegex("\nTotal +3 +100 +1.50 +1.50\n"));
    EXPECT_THAT(text.out, HasSubstr("This trace has no calibration"));
    EXPECT_THAT(text.out, HasSubstr("Warning: ends with no range open"));
    EXPECT_THAT(tare(summary + "--tree --format markdown").out, HasSubstr("| · mul | 1 |"));
    EXPECT_THAT(tare(summary + "--group-by shape --format csv").out,
                HasSubstr("\nmul,\"float[2,3], Scalar\",1,30,30,"));
    EXPECT_THAT(tare(summary + "--format csv").err, HasSubstr("ends with no range open"));
    EXPECT_THAT(tare(summary + "--limit 1").out, HasSubstr("1 of 3 rows"));

    const json rows =
        json::parse(tare(summary + "--sort name --intervals --format json").out)["rows"];
    ASSERT_EQ(rows.size(), 3U);
    EXPECT_EQ(rows[1]["name"], "mul");
    EXPECT_EQ(rows[1]["total_ns"], 30);
    EXPECT_TRUE(rows[1]["corrected_total_ns"].is_null());
    EXPECT_EQ(tare(summary + "--sort size").status, 2);
    EXPECT_EQ(tare(summary + "--limit -1").status, 2);
}

TEST_F(Commands, SummaryFitsATerminalAndLeavesTareTraceAlone) {
    const std::string trace =
        R"([{"ph":"X","ts":0,"dur":1,"name":"begin)" + std::string(500, '-') + R"(end"}])";
    const std::string path = scratch.write("t.json", trace);
    const Result result = run("env", "TARE_TRACE=t.json " TARE_COMMAND " summary t.json");
    EXPECT_THAT(result.out, ContainsRegex("\nbegin-+…-+end "));
    EXPECT_LE(result.out.find('\n'), 126U);  // Six of its characters take two bytes.
    EXPECT_EQ(read_file(path), trace);
}

TEST_F(Commands, ControlCharactersInANameAreSpelledOutInCsv) {
    static_cast<void>(
        scratch.write("t.json", R"([{"ph":"X","ts":0,"dur":1,"name":"a\u001b[2J\u0000b\nc"}])"));
    EXPECT_THAT(tare("summary t.json --format csv").out, HasSubstr("\n\"a\\x1b[2J\\x00b\nc\",1,"));
}

TEST_F(Commands, TheCommandThatSlowestPrintsRunsForAFileThatLooksLikeAFlag) {
    std::filesystem::copy_file(fixture("trace_format_1.tare"), scratch / "-x's.tare");
    const std::string name =
        json::parse(tare("summary --format json -- \"-x's.tare\"").out)["rows"][0]["name"];
    const std::string out = tare("slowest -- \"-x's.tare\" " + in_quotes(name)).out;
    const std::size_t start = out.find("tare merge ") + 5;
    EXPECT_EQ(tare(out.substr(start, out.find('\n', start) - start)).status, 0) << out;
    EXPECT_TRUE(std::filesystem::exists(scratch / "slowest.json"));
}

TEST_F(Commands, TheLibrarysFlagsWork) {
    const std::string two_rows = "--benchmark_filter='^ladder/tare(_off)?/empty' ";
    const Result repeated =
        bench(two_rows +
              "--benchmark_repetitions=3 --benchmark_enable_random_interleaving "
              "--benchmark_time_unit=ms --benchmark_min_warmup_time=0.001 "
              "--benchmark_context=who=me --benchmark_out=run.json");
    EXPECT_THAT(repeated.out, ContainsRegex("\ntare [^\n]*\ntare_off [^\n]*\n\n"));
    EXPECT_EQ(tare("table run.json").out, repeated.out);
    EXPECT_THAT(read_file(scratch / "run.json"), HasSubstr(R"("who": "me")"));

    EXPECT_EQ(parse_run(bench(two_rows + "--benchmark_format=json").out)["benchmarks"].size(), 2U);
    EXPECT_THAT(bench(two_rows + "--benchmark_format=csv").out, HasSubstr("\"overhead_ns\""));
    EXPECT_THAT(bench(two_rows + "--benchmark_color=true").out, HasSubstr("\x1b["));
    EXPECT_THAT(
        bench(two_rows + "--benchmark_repetitions=2 --benchmark_report_aggregates_only").out,
        HasSubstr("\ntare_off "));
}

TEST_F(Commands, BadUsageExitsTwoAndKeepsTheOldRun) {
    const std::string old = scratch.write("run.json", "old");
    for (const auto& [arguments, message] : std::map<std::string, std::string>{
             {"--benchmark_filter=nothing", "matches no row"},
             {"--benchmark_filter='('", "not a regular expression"},
             {"--benchmark_min_time=soon", "expected seconds"},
             {"--benchmark_out=none/run.json", "none/run.json: cannot be written"},
             {"--colck", "--colck is not a flag"}}) {
        const Result result = bench("--benchmark_out=run.json " + arguments);
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_THAT(result.err, HasSubstr(message));
        EXPECT_EQ(read_file(old), "old");
    }
}

TEST_F(Commands, AFailedRowExitsOneInBothCommands) {
    const Result result =
        run(TARE_BROKEN_SUITE,
            "--benchmark_filter=-misled --benchmark_min_time=0.001 --benchmark_out=run.json");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, ContainsRegex("deaf +FAILED: recorded 0 of"));
    const Result table = tare("table run.json --format json");
    EXPECT_EQ(table.status, 1);
    EXPECT_EQ(json::parse(table.out)["rows"][0]["status"], "measured");
    EXPECT_EQ(json::parse(table.out)["rows"][1]["status"], "failed");
}

TEST_F(Commands, AStrategyThatCannotRunIsListedWithItsReason) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // Children inherit it.
    const Result beside = bench("--benchmark_filter='alloc/(huge_pages|lazy)/empty'");
    const Result alone = bench("--benchmark_filter=huge_pages");
    prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
    EXPECT_EQ(beside.status, 0);
    EXPECT_THAT(beside.out,
                ContainsRegex("huge_pages +cannot run here: transparent huge pages are"));
    EXPECT_EQ(alone.status, 2);
    EXPECT_THAT(alone.err, HasSubstr("transparent huge pages are"));
}

TEST_F(Commands, CallgrindCountsInstructions) {
    const std::string flags =
        "--tare_instructions --benchmark_filter='ladder/(control|tare|tare_off)/empty'";
    const Result missing = run("env", "PATH=/none " TARE_BENCH " " + flags);
    EXPECT_EQ(missing.status, 2);
    EXPECT_THAT(missing.err, HasSubstr("needs Valgrind"));
    if (run("valgrind", "--version").status != 0) {
        GTEST_SKIP() << "Valgrind is not installed";
    }
    const Result result = bench(flags + " --benchmark_out=run.json");
    ASSERT_EQ(result.status, 0) << result.err;
    const auto count = [rows = saved()["benchmarks"]](std::size_t row) {
        return rows[row]["instructions_per_range"].get<double>();
    };
    EXPECT_EQ(count(0), 0);
    EXPECT_GT(count(2), 0);
    EXPECT_GT(count(1), count(2));
    EXPECT_THAT(result.out, HasSubstr(" instr "));
}

TEST_F(Commands, CallgrindCountsTheRowsThatNeedSeveralCpus) {
    if (run("valgrind", "--version").status != 0 || run("nproc", "").out == "1\n") {
        GTEST_SKIP() << "it takes Valgrind, and two CPUs";
    }
    const Result result = bench(
        "--tare_instructions --benchmark_filter='^threads/(one|all).*/empty' "
        "--benchmark_out=run.json");
    ASSERT_EQ(result.status, 0) << result.err;
    const json rows = saved()["benchmarks"];
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_GT(rows[0]["instructions_per_range"], 2);
    EXPECT_GT(rows[1]["instructions_per_range"], 2);
}

TEST_F(Commands, TableHasFourFormatsAndTakesSeveralRuns) {
    const std::string table = "table '" + fixture("run_format_1.json").string() + "' ";
    EXPECT_THAT(tare(table + "--format markdown").out, HasSubstr("\n| read_touch |"));
    EXPECT_THAT(tare(table + "--format csv").out,
                HasSubstr(",alloc/read_touch/empty,alloc,read_touch,empty,measured,"));
    EXPECT_EQ(json::parse(tare(table + table.substr(6) + "--format json").out)["rows"].size(), 8U);
}

TEST_F(Commands, AFolderIsPooledOnlyIfItIsOneRun) {
    const json same = json::parse(read_file(fixture("run_format_1.json")));
    static_cast<void>(scratch.write("a.json", same.dump()));
    static_cast<void>(scratch.write("b.json", same.dump()));
    EXPECT_EQ(tare("table .").status, 0);
    for (const auto& [key, cause] :
         {std::pair{"cpu_model", "different CPUs"}, {"commit", "different commits"}}) {
        json other = same;
        other["context"][key] = "another";
        static_cast<void>(scratch.write("b.json", other.dump()));
        EXPECT_THAT(tare("table .").err, HasSubstr(cause));
        EXPECT_THAT(tare("compare .").err, HasSubstr(cause));
    }
}

TEST_F(Commands, TableRefusesBadInputAndPrintsNothing) {
    for (const std::string& arguments : std::vector<std::string>{
             "", "table", "tabel x", "table missing.json", "table .", "table x --format yaml",
             "table '" + fixture("run_format_1.json").string() + "' " +
                 scratch.write("empty.json", "")}) {
        const Result result = tare(arguments);
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_EQ(result.out, "") << arguments;
        EXPECT_NE(result.err, "") << arguments;
    }
    EXPECT_EQ(tare("table missing.json").err,
              "tare: missing.json: cannot be read: No such file or directory\n");
}

}  // namespace
}  // namespace tare::test
