// tare record, and the benchmarks that need the toolkit.

#include <csignal>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Record : public testing::Test {
protected:
    [[nodiscard]] Result run(const std::string& script) const {
        return shell(scratch, "tare=" + in_quotes(TARE_COMMAND) +
                                  "; export app=" + in_quotes(TARE_NVTX_PROGRAM) + "; " + script);
    }

    Scratch scratch;
};

TEST_F(Record, TheProgramKeepsItsInputOutputAndStatus) {
    const Result result =
        run(R"(echo in | "$tare" record -o t.json -- sh -c 'cat; "$app" c; exit 7')");
    EXPECT_EQ(result.status, 7);
    EXPECT_EQ(result.said(), "in\n");
    EXPECT_EQ(scratch.files(), 1);
    EXPECT_THAT(run(R"("$tare" summary t.json --format csv)").out, HasSubstr("\nouter,1,"));
}

TEST_F(Record, TheProgramMayComeBeforeTheDashes) {
    EXPECT_EQ(run(R"("$tare" record echo -- --its-flag)").out, "--its-flag\n");
}

TEST_F(Record, EveryProcessEndsUpInTheOneTrace) {
    EXPECT_EQ(
        run(R"("$tare" record -o t.json.gz -- sh -c '"$app" children; cd /; RANK=3 "$app" wrapper')")
            .said(),
        "");
    EXPECT_EQ(scratch.files(), 1);
    EXPECT_THAT(
        run(R"("$tare" summary t.json.gz --group-by rank --sort name --format csv)").out,
        ContainsRegex(
            "\nchild,process [0-9]+,1,.*\nchild,process [0-9]+,1,.*\nparent,.*\nsolve,3,1,"));
}

TEST_F(Record, SaysWhyThereIsNoTraceAndKeepsTheOldOne) {
    const std::string old = scratch.write("trace.tare", "old");
    const Result silent = run(R"("$tare" record -- true)");
    EXPECT_EQ(silent.status, 0);
    EXPECT_THAT(silent.err, HasSubstr("true made no NVTX call"));
    EXPECT_EQ(read_file(old), "old");
    EXPECT_EQ(scratch.files(), 1);
}

TEST_F(Record, SaysWhyTheCollectorCouldNotBeLoaded) {
    // A copy of the loader has no collector beside it.
    const Result result = run(R"("$tare" record -- sh -c '
        cp "$NVTX_INJECTION64_PATH" loader.so; NVTX_INJECTION64_PATH=$PWD/loader.so "$app" wrapper')");
    EXPECT_THAT(result.err, ContainsRegex("could not be loaded into nvtx_program: .*No such file"));
    EXPECT_THAT(result.err, testing::Not(HasSubstr("made no NVTX call")));
    EXPECT_EQ(run("ls | grep failures").out, "");
}

TEST_F(Record, TheLoaderNeedsNeitherTheCppLibraryNorThreadLocalStorage) {
    const Result result = run(
        R"("$tare" record -- sh -c 'readelf --dynamic --program-headers "$NVTX_INJECTION64_PATH"')");
    EXPECT_THAT(result.out, HasSubstr("libc.so"));
    EXPECT_THAT(result.out, testing::Not(ContainsRegex("libstdc|libtare.so| TLS ")));
}

TEST_F(Record, AProgramThatIsKilledKeepsItsRanges) {
    EXPECT_EQ(run(R"("$tare" record -o t.tare -- "$app" killed)").status, 128 + SIGKILL);
    EXPECT_EQ(scratch.files(), 1);
    EXPECT_THAT(run(R"("$tare" merge t.tare -o t.json && cat t.json)").out,
                HasSubstr("before the kill"));
}

TEST_F(Record, WhatWasRecordedIsFoundByItsNameIfTheCommandItselfIsKilled) {
    for (const char* mode : {"trace", "sample"}) {
        static_cast<void>(scratch.write("trace.tare", "an older one"));
        EXPECT_EQ(run(std::string{"TARE_MODE="} + mode +
                      R"( "$tare" record -- sh -c '"$0" many; kill -9 $PPID' )" +
                      in_quotes(TARE_TEST_HOST))
                      .status,
                  128 + SIGKILL);
        EXPECT_THAT(run(R"("$tare" summary trace.tare --format csv)").out,
                    HasSubstr("\nmany,100000,"));
    }
}

TEST_F(Record, TwoRunsWithOneNameKeepBothTraces) {
    EXPECT_THAT(
        run(R"("$tare" record -- sh -c '"$app" c; "$0" record -- "$app" c' "$tare")").said(),
        HasSubstr("trace.tare is another run's trace"));
    EXPECT_EQ(scratch.files(), 2);
}

TEST_F(Record, TaresOwnRangesAreGatheredTooAndACutIsCheckedFirst) {
    EXPECT_EQ(run(R"("$tare" record -o t.tare -- )" + in_quotes(TARE_TEST_HOST)).said(), "");
    EXPECT_EQ(
        run(R"("$tare" merge t.tare -o part.json --from 0 --to '1 H' --min-duration 1ns)").said(),
        "");
    EXPECT_THAT(run(R"("$tare" merge t.tare -o part.json --from 2h)").said(),
                HasSubstr("has no events"));
    EXPECT_THAT(run(R"("$tare" merge t.tare -o part.json --from 2)").err,
                HasSubstr("with its unit"));
    EXPECT_THAT(run(R"("$tare" merge t.tare -o part.json --from 2s --to 1s)").err,
                HasSubstr("later than"));
}

TEST_F(Record, BadUsageIsRefusedBeforeAnythingRuns) {
    for (const auto& [arguments, cause] : {std::pair{"-o t.txt -- touch ran", "extension"},
                                           {"-o none/t.json -- touch ran", "cannot be written"},
                                           {"-- ./none", "cannot be started"},
                                           {"-o t.json", "no command"}}) {
        const Result result = run(std::string{R"("$tare" record )"} + arguments);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_EQ(scratch.files(), 0);
}

TEST_F(Record, NvtxModeAllocatesNothing) {
    ASSERT_EQ(run(in_quotes(TARE_BENCH) +
                  "--benchmark_min_time=0.001 --benchmark_filter='nvtx/(original|tare)/empty' "
                  "--benchmark_out=run.json")
                  .status,
              0);
    const auto rows = parse_run(read_file(scratch / "run.json"))["benchmarks"];
    EXPECT_GT(rows.at(0)["allocs_per_range"], 0);
    EXPECT_EQ(rows.at(1)["allocs_per_range"], 0);
}

TEST_F(Record, TareModeMakesItSample) {
    EXPECT_EQ(run(R"(TARE_MODE=sample "$tare" record -o '100%%p.json' -- )" +
                  in_quotes(TARE_TEST_HOST) + "many")
                  .said(),
              "");
    EXPECT_EQ(scratch.files(), 1);
    const auto summary =
        nlohmann::json::parse(run(R"("$tare" summary 100%p.json --format json)").out);
    EXPECT_TRUE(summary.contains("samples"));
    EXPECT_EQ(summary["calls"], 100'003);
}

}  // namespace
}  // namespace tare::test
