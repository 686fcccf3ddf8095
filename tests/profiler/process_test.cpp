// Whole processes, and the settings in their environment.

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/control/settings.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/shell.hpp"

namespace tare::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Process : public testing::Test {
protected:
    [[nodiscard]] Result host(const std::string& settings, const std::string& what = "") const {
        return shell(scratch, settings + ' ' + in_quotes(TARE_TEST_HOST) + what);
    }
    [[nodiscard]] std::string saved(const std::string& name = "t.json") const {
        return outline(load_trace(scratch / name));
    }
    /// How many of the files have that outline.
    [[nodiscard]] std::ptrdiff_t saved_in_all(const std::string& wanted) const {
        return std::ranges::count_if(
            std::filesystem::directory_iterator{scratch / ""},
            [&](const auto& file) { return saved(file.path().filename()) == wanted; });
    }

    Scratch scratch;
};

/// A forked child starts threads at its first range.
class ForkingProcess : public Process {
protected:
    void SetUp() override {
#ifdef __SANITIZE_THREAD__
        GTEST_SKIP() << "ThreadSanitizer lets no child of a threaded process start a thread";
#endif
    }
};

TEST_F(Process, TareTraceRecordsFromBeforeMainUntilAfterIt) {
    const Result result = host("TARE_TRACE=t.json", "chdir");
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    EXPECT_EQ(saved(), "before main main after main");
}

TEST_F(Process, WithoutTareTraceNothingIsWritten) {
    EXPECT_EQ(host("").status + host("TARE_TRACE=").status, 0);
    EXPECT_EQ(scratch.files(), 0);
}

TEST_F(Process, ThePathMayHoldTheRankAndTheProcessId) {
    const Result result = host("echo $$; RANK=3 TARE_TRACE=%r-%p-%%.json.gz exec");
    EXPECT_THAT(saved("3-" + std::to_string(std::stoi(result.out)) + "-%.json.gz"),
                HasSubstr("main"));
}

TEST_F(Process, MayExitWhileAThreadRecords) {
    const Result result = host("TARE_TRACE=t.json", "busy");
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(saved(), HasSubstr(" .busy"));
}

TEST_F(Process, AFlightRecorderKeepsTheNewestAndSaysSo) {
    EXPECT_THAT(
        host("TARE_TRACE=t.json TARE_MEMORY_LIMIT=512KiB TARE_WHEN_FULL=keep_newest", "many").err,
        HasSubstr("t.json lacks"));
    EXPECT_THAT(saved(), StartsWith("main .many"));
    EXPECT_THAT(saved(), EndsWith(".!last after main"));
}

TEST_F(Process, ABadSettingGetsOneLineAndTheProgramRunsOn) {
    for (const auto& [settings, message] : std::map<std::string, std::string>{
             {"TARE_TRACE=none/t.json", "none/t.json: cannot be written"},
             {"TARE_TRACE=t.txt", "names no trace format"},
             {"TARE_TRACE=t.json TARE_MEMORY_LIMIT=lots", "TARE_MEMORY_LIMIT=lots is ignored"},
             {"TARE_TRACE=t.json TARE_WHEN_FULL=panic", "neither drop nor keep_newest"},
             {"TARE_SNAPSHOT_SIGNAL=KILL", "neither USR1 nor USR2"}}) {
        const Result result = host(settings);
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.err, HasSubstr(message));
        EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    }
}

TEST_F(ForkingProcess, AForkedChildRunsOnAndLeavesItsParentsFileAlone) {
    ASSERT_EQ(
        host("TARE_TRACE=t.json TARE_MEMORY_LIMIT=1MiB TARE_WHEN_FULL=keep_newest", "fork").status,
        0);
    EXPECT_EQ(saved_in_all("in the child after main"), 20);
    EXPECT_THAT(saved(), Not(HasSubstr("in the child")));
}

TEST_F(Process, AProgramThatInheritsTheNameSavesBesideItsParent) {
    const Result result = host("TARE_TRACE=t.json", "spawn");
    EXPECT_THAT(result.err, HasSubstr("t.json is another process's trace"));
    EXPECT_EQ(saved(), "before main main .!parent after main");
    EXPECT_EQ(saved_in_all("before main main after main"), 1);
}

TEST_F(Process, ARunDoesNotReplaceATraceThatWasSavedWhileItRanButALaterRunDoes) {
    EXPECT_EQ(host("TARE_TRACE=t.json", "spawn_unrelated").status, 0);
    EXPECT_EQ(saved_in_all("before main main .!parent after main") +
                  saved_in_all("before main main after main"),
              2);
    EXPECT_EQ(host("TARE_TRACE=t.json").err, "");
    EXPECT_EQ(scratch.files(), 2);
}

TEST_F(ForkingProcess, ChildrenOfAStreamEachGetAFile) {
    const std::string settings = "TARE_TRACE=t.tare";
    EXPECT_EQ(host(settings, "daemon | cat").status, 0);
    EXPECT_EQ(saved("t.tare"), "before main main?");
    EXPECT_EQ(saved_in_all("!daemon after main"), 1);
    EXPECT_EQ(host(settings, "spawn").status, 0);
    EXPECT_EQ(saved("t.tare"), "before main main .!parent after main");
    EXPECT_EQ(saved_in_all("before main main after main"), 1);
}

TEST_F(Process, AStreamIsNamedByTheLastRankAndKeepsNoProgramAlive) {
    EXPECT_EQ(host("TARE_TRACE=t%r.tare TARE_SNAPSHOT_SIGNAL=USR1", "signal").status, 0);
    EXPECT_EQ(saved("t5.tare"), "before main main after main");
    EXPECT_THAT(saved("t5.snapshot-1.tare"), StartsWith("before main main"));
    EXPECT_EQ(scratch.files(), 2);
#ifndef __SANITIZE_THREAD__
    EXPECT_EQ(host("TARE_TRACE=t.tare timeout -s KILL 20", "pthread_exit").status, 0);
#endif
}

TEST_F(ForkingProcess, TareModeSamplesWithNoRebuildAndAChildHasItsOwnSampler) {
    const std::string settings = "TARE_MODE=Sample TARE_TRACE=t.tare";
    const Result result = host(settings, "sampled_child");
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(saved("t.tare"), "before main main after main");
    EXPECT_EQ(saved_in_all("in the child after main"), 1);
    EXPECT_TRUE(summarize(load_trace(scratch / "t.tare")).sampling);
    EXPECT_EQ(host(settings + " timeout -s KILL 20", "pthread_exit").status, 0);
    EXPECT_THAT(host("TARE_MODE=smaple TARE_TRACE=t.json").err,
                HasSubstr("neither trace nor sample"));
}

TEST_F(Process, ARecordingFollowsItsRankWhileItRuns) {
    EXPECT_NE(host("TARE_MODE=sample TARE_TRACE=t%r.tare", "killed_once_renamed").status, 0);
    EXPECT_EQ(saved("t5.tare"), "before main main");
    EXPECT_EQ(scratch.files(), 1);
}

TEST_F(ForkingProcess, ADaemonSavesItsTrace) {
    // It keeps the pipe open until it has exited.
    EXPECT_EQ(host("TARE_TRACE=t.json", "daemon | cat").status, 0);
    EXPECT_EQ(saved_in_all("!daemon after main"), 1);
}

TEST_F(Process, AFileThatCannotBeWrittenGivesOneWarningAndTheHostsOwnStatus) {
    for (const auto& [before, cause] : std::map<std::string, std::string>{
             {"ulimit -f 8;", "File too large"},
             {"mkfifo t.json; head -c 1 t.json >/dev/null &", "Broken pipe"}}) {
        const Result result = host("rm -f t.json; " + before + " TARE_TRACE=t.json", "many");
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    }
}

TEST_F(Process, ASaveThatIsKilledLeavesNothing) {
    const int unnamed = open((scratch / "").c_str(), O_WRONLY | O_TMPFILE, 0600);
    if (unnamed < 0 || close(unnamed) != 0) {
        GTEST_SKIP() << "this file system has no unnamed files";
    }
    EXPECT_NE(host("", "killed_while_saving").status, 0);
    EXPECT_EQ(scratch.files(), 0);
}

TEST_F(ForkingProcess, TheHostsForkHandlersMayHoldRanges) {
    EXPECT_EQ(host("TARE_TRACE=t.json TARE_MEMORY_LIMIT=512KiB TARE_WHEN_FULL=keep_newest timeout "
                   "-s KILL 60",
                   "fork_handlers")
                  .status,
              0);
}

TEST_F(ForkingProcess, AForkedChildRepeatsNoneOfItsParentsEvents) {
    ASSERT_EQ(
        host("TARE_TRACE=%p.json TARE_MEMORY_LIMIT=1MiB TARE_WHEN_FULL=keep_newest", "fork").status,
        0);
    EXPECT_EQ(saved_in_all("in the child after main"), 20);
    EXPECT_EQ(scratch.files(), 21);
}

TEST_F(Process, ASignalSavesASnapshotWithTheOpenRanges) {
    EXPECT_EQ(host("TARE_TRACE=t.json TARE_SNAPSHOT_SIGNAL=USR1", "hang").status, 0);
    EXPECT_EQ(saved("t.snapshot-1.json"), "before main main? .hung?");
    EXPECT_EQ(saved(), "before main main .hung after main");
}

TEST_F(Process, ASnapshotThatWasAskedForIsFinishedBeforeTheExit) {
    EXPECT_EQ(host("TARE_TRACE=t%r.json TARE_SNAPSHOT_SIGNAL=USR1", "signal").status, 0);
    EXPECT_THAT(saved("t5.snapshot-1.json"), StartsWith("before main main"));
    EXPECT_EQ(scratch.files(), 2);
}

TEST_F(Process, TheSignalIsHarmlessEvenIfTareTraceIsBad) {
    const Result result = host("TARE_TRACE=none/t.json TARE_SNAPSHOT_SIGNAL=USR1", "signal");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr("nothing is recording"));
}

TEST_F(Process, TheSnapshotThreadDoesNotKeepAProgramAlive) {
#ifdef __SANITIZE_THREAD__
    GTEST_SKIP() << "ThreadSanitizer has a thread of its own that does";
#endif
    EXPECT_EQ(host("TARE_SNAPSHOT_SIGNAL=USR1 timeout -s KILL 60", "pthread_exit").status, 0);
}

TEST_F(Process, TareTraceGivesWayToTheProgramsOwnRecording) {
    EXPECT_THAT(host("TARE_TRACE=t.json", "own").err, HasSubstr("a recording of its own"));
    EXPECT_EQ(saved(), "before main main?");
    EXPECT_EQ(saved("own.json"), "!own");
}

TEST(Settings, SizesAreReadAsPeopleWriteThem) {
    using detail::parse_memory_limit;
    EXPECT_EQ(parse_memory_limit("8MiB"), 8'388'608U);
    EXPECT_EQ(parse_memory_limit("8m"), 8'388'608U);
    EXPECT_EQ(parse_memory_limit("1.5 GB"), 1'500'000'000U);
    EXPECT_EQ(parse_memory_limit("300000"), 300'000U);
    for (const char* bad : {"MiB", "-8MiB", "8", "8 MiBs", "1,5GB", "nan", "1e30"}) {
        EXPECT_THROW(parse_memory_limit(bad), std::invalid_argument) << bad;
    }
}

TEST_F(Process, TareClockChoosesTheClockUnlessTheOptionsDo) {
    const auto clock_with = [&](const std::string& setting) {
        EXPECT_EQ(host("TARE_TRACE=t.tare TARE_CLOCK=" + setting).err, "");
        return detail::source_of(load_trace(scratch / "t.tare")).facts().clock;
    };
    EXPECT_EQ(clock_with("Monotonic"), "clock_gettime");
    if (detail::tsc_unavailable().empty()) {
        EXPECT_EQ(clock_with(""), "tsc_fenced");
        EXPECT_EQ(clock_with("tsc_fenced"), "tsc_fenced");
        EXPECT_EQ(clock_with("TSC"), "tsc");
    }
    EXPECT_THAT(
        host("TARE_TRACE=t.tare TARE_CLOCK=fast").err,
        HasSubstr("TARE_CLOCK=fast is ignored: it is none of tsc_fenced, tsc and monotonic"));
    static_cast<void>(host("TARE_CLOCK=tsc", "own"));
    EXPECT_EQ(detail::source_of(load_trace(scratch / "own.json")).facts().clock, "clock_gettime");
}

}  // namespace
}  // namespace tare::test
