// tare history, its site and its scripts, run as users run them.

#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/history/store.hpp"
#include "tests/harness/mock_project.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr const char* markup_name = "f<int></script><img src=x onerror=document.title=1>";

class HistoryCommand : public testing::Test {
protected:
    /// `markup_name` takes half as long again from night 20 on.
    HistoryCommand() {
        for (int night = 10; night < 30; ++night) {
            const json rows{
                {{"name", markup_name}, {"real_time", night < 20 ? 100 : 150}, {"time_unit", "ns"}},
                {{"name", "steady"}, {"real_time", 5}, {"time_unit", "ms"}}};
            static_cast<void>(
                scratch.write(std::to_string(night) + ".json", json{{"benchmarks", rows}}.dump()));
        }
    }
    [[nodiscard]] Result history(const std::string& arguments) const {
        return shell(scratch, in_quotes(TARE_COMMAND) + "history " + arguments + " --dir h");
    }
    /// Backwards, twice each, and all at once.
    void add_all() const {
        ASSERT_EQ(
            shell(scratch,
                  "for n in $(seq 29 -1 10) $(seq 10 29); do " + in_quotes(TARE_COMMAND) +
                      "history add $n.json --dir h --commit abc$n --date 2026-01-$n & done; wait")
                .err,
            "");
    }

    Scratch scratch;
};

TEST_F(HistoryCommand, RunsMayArriveLateTwiceOrAtOnce) {
    add_all();
    EXPECT_EQ(shell(scratch, "ls -A h/runs | wc -l").out, "20\n");
    EXPECT_THAT(history("add 10.json --commit abc10 --date 2026-02-01").out,
                HasSubstr("already has"));
    const Result result = history("check --format json");
    EXPECT_EQ(result.status, 1);
    const json changes = json::parse(result.out)["changes"];
    ASSERT_EQ(changes.size(), 1U);
    EXPECT_EQ(changes[0]["name"], markup_name);
    EXPECT_EQ(changes[0]["commit"], "abc20");
    EXPECT_EQ(changes[0]["last_good"], "abc19");
    EXPECT_EQ(changes[0]["kind"], "step");
    EXPECT_NEAR(changes[0]["change"], 0.5, 1e-6);
}

TEST_F(HistoryCommand, ARunIsTheSameHoweverItsCommitIsSpelled) {
    const std::string add = "add " + in_quotes(fixture("run_format_1.json"));
    EXPECT_THAT(history(add).out, HasSubstr("Added"));
    EXPECT_THAT(history(add + "--commit be730f9").out, HasSubstr("already has"));
    EXPECT_THAT(history(add + "--commit 1234567").out, HasSubstr("Added"));
}

TEST_F(HistoryCommand, AnAcceptedRegressionPassesButTheNextDoesNot) {
    add_all();
    EXPECT_EQ(history("accept --commit abc19 --reason no").status, 2);
    EXPECT_EQ(history("accept --commit abc20 --reason ' '").status, 2);
    EXPECT_EQ(history("accept --commit abc20 --reason 'Safer so'").status, 0);
    const Result result = history("check");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, HasSubstr("accepted: Safer so"));
    ASSERT_EQ(shell(scratch, "sed s/150/300/ 29.json >worse.json").status, 0);
    for (const char* day : {"1", "2", "3"}) {
        ASSERT_EQ(
            history(std::string{"add worse.json --commit def"} + day + " --date 2026-02-0" + day)
                .status,
            0);
    }
    EXPECT_THAT(history("check").out, HasSubstr("+100% since def1"));
}

TEST_F(HistoryCommand, AcceptingADriftCoversAMachineThatJoinedDuringIt) {
    const harness::Store store{scratch / "h"};
    for (int night = 0; night < 60; ++night) {
        harness::Results run{{{"cpu_model", night >= 30 && night % 2 == 0 ? "B" : "A"}}, {{}}, {}};
        run.entries[0].name = "a";
        run.entries[0].real_time_ns = std::pow(1.01, std::clamp(night - 14, 0, 40));
        ASSERT_TRUE(store.add(harness::make_record(
            {run}, "abc" + std::to_string(night),
            harness::format_date(harness::Date{} + std::chrono::days{night}))));
    }
    EXPECT_THAT(history("accept --commit abc15 --reason 'More features'").out, HasSubstr("on B."));
    EXPECT_EQ(history("check").status, 0);
}

TEST_F(HistoryCommand, ADamagedRecordIsNamedAndTheRestLoad) {
    add_all();
    ASSERT_EQ(shell(scratch, "truncate -s 99 h/runs/abc12-*").status, 0);
    const Result result = history("check");
    EXPECT_THAT(result.out, testing::AllOf(HasSubstr("runs/abc12-"), HasSubstr("since abc20"),
                                           HasSubstr("19 nights")));
    EXPECT_THAT(history("add 12.json --commit abc12 --date 2026-01-12").out, HasSubstr("Added"));
    EXPECT_THAT(history("check").out, Not(HasSubstr("damaged")));
}

TEST_F(HistoryCommand, BadInputLeavesTheHistoryUntouched) {
    static_cast<void>(scratch.write("cut.json", R"({"benchmarks": [{"na)"));
    json old = json::parse(read_file(scratch / "10.json"));
    old["context"]["date"] = "03/04/19 10:11:12";
    static_cast<void>(scratch.write("old.json", old.dump()));
    for (const auto& [arguments, cause] : std::map<std::string, std::string>{
             {"add cut.json --date 2026-01-01", "cut.json: line 1: the file is cut off"},
             {"add 10.json --date 1/2/26", "expected a date"},
             {"add old.json", "can be read two ways"},
             {"add 10.json", "Give --date"},
             {"add 10.json --date 2026-01-01 --commit ../x", "is not a commit"},
             {"report --out site --repository javascript:x", "expected an address"},
             {"check", "there is no history here"}}) {
        const Result result = history(arguments);
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_FALSE(std::filesystem::exists(scratch / "h"));
}

TEST_F(HistoryCommand, TheSiteLinksACauseToItsCommits) {
    add_all();
    ASSERT_EQ(history("report --out site --repository https://example.invalid/r.git").status, 0);
    EXPECT_THAT(read_file(scratch / "site/index.html"),
                testing::AllOf(HasSubstr("https://example.invalid/r/compare/abc19...abc20"),
                               Not(HasSubstr("<img"))));
}

TEST_F(HistoryCommand, TheNewestRunMustKeepItsBudgets) {
    ASSERT_EQ(history("add " + in_quotes(fixture("run_format_2.json"))).status, 0);
    const auto check = [&](double max) {
        const json budget{{"name", "clock/tsc"}, {"counter", "bytes_per_range"}, {"max", max}};
        return history("check --budgets " +
                       in_quotes(scratch.write(
                           "b.json", json{{"tare_budgets", 2}, {"budgets", {budget}}}.dump())));
    };
    EXPECT_EQ(check(100).status, 0);
    EXPECT_THAT(check(100).out, HasSubstr("Budgets: 0 of "));
    EXPECT_EQ(check(1).status, 1);
    EXPECT_THAT(check(1).out,
                testing::AllOf(HasSubstr("The newest run breaks"), HasSubstr("BROKEN")));
}

TEST(NightlyScripts, NameTheCommitAndWriteTheSiteThoughTheCheckFails) {
    const MockProject project;
    const Result result = project.run(
        "export TARE_PROCESSES=2 TARE_HISTORY=$PWD/build/h; n=10; for version in old old old old "
        "new new new; do n=$((n + 1)); "
        "GIT_COMMITTER_DATE=2030-01-${n}T00:00:00Z commit $version; done; "
        "flags='--benchmark_filter=slowed --benchmark_min_time=0.001'; "
        "ci/backfill.sh HEAD~7..HEAD~1 $flags && git rev-parse HEAD~2 && ci/nightly.sh $flags");
    EXPECT_EQ(result.status, 1) << result.err;
    const std::string slowed = project.run("git rev-parse HEAD~2").out.substr(0, 10);
    EXPECT_THAT(result.out, testing::StartsWith("No open regression."));
    EXPECT_THAT(read_file(project.scratch / "build/site/index.html"),
                HasSubstr("is +5.0% since " + slowed));
}

TEST(NightlyScripts, TwoJobsShareTheDataBranch) {
    const MockProject project;
    const Result result = project.run(
        "set -e; git clone -q --bare . build/origin; for job in a b; do git clone -q build/origin "
        "build/$job; (cd build/$job; "
        "git config user.name test; git config user.email test; ci/data-branch.sh fetch; echo $job "
        ">.history/$job.json); done; "
        "build/a/ci/data-branch.sh push; build/b/ci/data-branch.sh push; build/a/ci/data-branch.sh "
        "fetch; "
        "git -C build/origin ls-tree --name-only history; cat build/a/.history/*");
    EXPECT_EQ(result.out, "a.json\nb.json\na\nb\n") << result.err;
}

}  // namespace
}  // namespace tare::test
