// tare compare --exec and tare history add --exec. Every time that is judged here is made up.

#include <functional>

#include "harness/judge/command_runs.hpp"
#include "harness/live/command.hpp"
#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using harness::Verdict;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

/// 100 pairs, in which the machine is twice as slow for a third of the time. A run takes 50 ms with
/// a little noise, and `factor_of` a pair's index times as long on the new side.
harness::ComparedRow compared_runs(const std::function<double(int)>& factor_of) {
    harness::Sides sides{.base = {}, .next = {}, .paired = true, .are_commands = true};
    for (int pair = 0; pair < 100; ++pair) {
        const auto run_of = [pair](double factor, int noise) {
            const double wall_ns = 50e6 * factor * (pair / 5 % 3 == 0 ? 2 : 1) * (1 + noise / 2e3);
            return harness::CommandRun{{wall_ns, wall_ns / 2, 1e6}, "", false, false}.as_process(
                "app", "app");
        };
        sides.base.push_back(run_of(1, pair % 7));
        sides.next.push_back(run_of(factor_of(pair), pair * 3 % 7));
    }
    return compare_commands(sides, {}).rows.at(0);
}

TEST(CommandRuns, ASmallChangeIsFoundOnAnUnevenMachineAndTheOtherMetricsStandBeside) {
    const harness::ComparedRow row = compared_runs([](int) { return 1.03; });
    EXPECT_EQ(row.verdict, Verdict::slower);
    EXPECT_NEAR(row.next / row.base, 1.03, 0.001);
    EXPECT_NEAR(row.usage.at(1).base / row.base, 0.5, 1e-9);
    EXPECT_DOUBLE_EQ(row.usage.at(2).next, 1e6);
    EXPECT_EQ(compared_runs([](int) { return 1; }).verdict, Verdict::same);
}

TEST(CommandRuns, ACostInOneRunOfTenIsNotTrimmedAway) {
    const harness::ComparedRow row =
        compared_runs([](int pair) { return pair % 10 == 0 ? 11 : 1; });
    EXPECT_EQ(row.verdict, Verdict::slower);
    EXPECT_NEAR(row.next / row.base, 1 + 140.0 / 135, 0.01);
    EXPECT_THAT(row.note, HasSubstr("the means of all runs"));
}

TEST(CommandRuns, OneStallIsTheMachinesButSeveralAreNeverCalledTheSame) {
    EXPECT_EQ(compared_runs([](int pair) { return pair == 7 ? 30 : 1; }).verdict, Verdict::same);
    const harness::ComparedRow row =
        compared_runs([](int pair) { return pair % 30 == 7 ? 30 : 1; });
    EXPECT_EQ(row.verdict, Verdict::inconclusive);
    EXPECT_EQ(row.note, "may have bursts");
}

class Exec : public Commands {
protected:
    Exec() {
        std::filesystem::create_directory(scratch / "tmp");
        std::filesystem::create_symlink(TARE_PLAIN_PROGRAM, scratch / "app");
    }
    /// One pair, after the one that warms up.
    [[nodiscard]] Result compare(const std::string& arguments) const {
        return shell(scratch, "TMPDIR=$PWD/tmp " + in_quotes(TARE_COMMAND) +
                                  "compare --budget 0.001 --noise 0 --exec " + arguments);
    }
    /// Its daemon holds the lock, and does not heed SIGTERM.
    static constexpr const char* with_daemon =
        R"('exec 9>lock; flock 9; trap "" TERM; touch $TMPDIR/file; setsid sleep 500 & touch started;)";
};

TEST_F(Exec, PeakMemoryIsTheCommandsOwnAndExplainNamesTheFunction) {
    const Result result =
        compare("'./app 16' './app 48' --metric peak_bytes --explain --format json");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(verdicts(result), ElementsAre("./app 48 slower"));
    const json row = json::parse(result.out)["rows"][0];
    EXPECT_NEAR(row["new"].get<double>() - row["base"].get<double>(), 32 << 20, 2 << 20);
    EXPECT_EQ(row["new"], row["new_peak_bytes"]);
    EXPECT_GT(row["new_cpu_ns"], 0);
    EXPECT_THAT(row["functions"][0]["name"], HasSubstr("touch_pages"));
    // tare itself has more than this resident, and a child that shared its memory would inherit it.
    EXPECT_LT(json::parse(compare("true true --format json").out)["rows"][0]["new_peak_bytes"],
              5 << 20);
}

TEST_F(Exec, ACommandThatFailsHangsOrReadsItsInputIsNamed) {
    for (const auto& [arguments, cause] :
         {std::pair{"'echo no file >&2; exit 3'",
                    "\" exited with status 3, and last said: no file"},
          {"'kill -SEGV $$'", "\"kill -SEGV $$\" was ended by signal 11"},
          {"'sleep 500' --timeout 2", "\"sleep 500\" had not finished after 2 s"},
          {"'cat /dev/stdin'", "\"cat /dev/stdin\" reads its standard input"},
          {"sort", "\"sort\" reads its standard input"}}) {
        const Result result = compare(std::string{"'sort </dev/null' "} + arguments);
        EXPECT_EQ(result.status, 1) << arguments;
        EXPECT_THAT(result.said(), HasSubstr(cause));
    }
    const Result in_base = compare("false true");
    EXPECT_EQ(in_base.status, 2);
    EXPECT_THAT(in_base.said(), HasSubstr("failed in the base: \"false\" exited with status 1"));
}

TEST_F(Exec, NoDaemonOrTemporaryFileOutlivesARun) {
    EXPECT_THAT(compare(std::string{"true "} + with_daemon + "'").said(),
                HasSubstr("exits while processes that it started still run"));
    EXPECT_EQ(run("flock", "--nonblock lock true").status, 0);
    EXPECT_TRUE(std::filesystem::is_empty(scratch / "tmp"));
}

TEST_F(Exec, ItsProcessesEndEvenIfTareIsKilled) {
    for (const std::string signal : {"TERM", "KILL"}) {
        const Result result =
            shell(scratch, "rm -f started; TMPDIR=$PWD/tmp " + in_quotes(TARE_COMMAND) +
                               "compare --exec true " + with_daemon +
                               " sleep 500' & until test -e started; do sleep 0.01; done; kill -" +
                               signal + " $!; wait; flock --timeout 60 lock true");
        EXPECT_EQ(result.status, 0) << signal;
        EXPECT_TRUE(signal == "KILL" || std::filesystem::is_empty(scratch / "tmp"));
    }
}

TEST_F(Exec, EachRunIsPreparedInItsOwnFolder) {
    std::filesystem::create_directory(scratch / "old");
    std::filesystem::create_directory(scratch / "new");
    const Result result = compare(
        "'cat input >>log; rm input' 'cat input >>log; rm input' --in old --in new --name copy "
        "--prepare 'echo a >input' --prepare 'echo b >input' --format json");
    EXPECT_EQ(json::parse(result.out)["rows"][0]["name"], "copy");
    EXPECT_EQ(read_file(scratch / "old/log"), "a\na\n");
    EXPECT_EQ(read_file(scratch / "new/log"), "b\nb\n");
}

TEST_F(Exec, BadUsageNamesItsCause) {
    for (const auto& [arguments, cause] :
         {std::pair{"true", "needs two commands"},
          {"true ' '", "a command is empty"},
          {"true true --prepare 'exit 4'", "--prepare \"exit 4\" exited with status 4"},
          {"true true --in none", "--in none: there is no such folder"},
          {"true true --in . --in . --in .", "--in is given 3 times"},
          {"true true --metric flops", "a command has only real_time, cpu_time, peak_bytes"}}) {
        const Result result = compare(arguments);
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
}

TEST_F(Exec, AHistoryKeepsEachCommandAsASeriesAndNamesOneThatFails) {
    const Result added = tare(
        "history add --dir h --commit abc1 --budget 0.001 --exec ./app --name app --exec 'exit 3' "
        "--name broken");
    EXPECT_EQ(added.status, 1);
    EXPECT_THAT(added.err, HasSubstr("\"exit 3\" exited with status 3"));
    const json record =
        json::parse(read_file(*std::filesystem::directory_iterator{scratch / "h/runs"}));
    EXPECT_EQ(record["rows"][1]["name"], "app");
    EXPECT_GT(record["rows"][1]["points"]["real_time"][0], 0);
    EXPECT_THAT(tare("history check --dir h").said(), HasSubstr("broken failed in its latest run"));
    EXPECT_THAT(tare("history add --dir h").err, HasSubstr("either a RUN or --exec"));
}

}  // namespace
}  // namespace tare::test
