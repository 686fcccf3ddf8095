// The scripts of the pull-request gate. No verdict here depends on a real time.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/harness/commands.hpp"
#include "tests/harness/mock_project.hpp"

namespace tare::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Its folder has a `gh` that answers as GitHub would, from the files "pulls" and "comments", and
/// prints what would be written.
class Gate : public Commands {
protected:
    Gate() {
        permissions(std::filesystem::path{scratch.write("gh", R"sh(#!/bin/sh
cd "$(dirname "$0")"
case "$*" in
*--method*) echo "$4 $5"; sed -n 1p ;;
"api user"*) exit 1 ;;
*pulls*) jq "$5" pulls ;;
*) jq "$5" comments ;;
esac)sh")},
                    std::filesystem::perms::owner_all);
        static_cast<void>(scratch.write("comments", "[]"));
    }

    /// A repository that knows nothing of tare, in "project". `commit` is a command there.
    [[nodiscard]] Result in_project(const std::string& command) const {
        return shell(
            scratch,
            R"sh(unset GITHUB_EVENT_NAME; export GIT_CONFIG_GLOBAL=/dev/null PATH=$PWD:$PATH; cd project
            commit() { git add -A; git -c user.name=test -c user.email=test commit -qm change
                echo "[{\"number\": 7, \"head\": {\"sha\": \"$(git rev-parse HEAD)\"}}]" >../pulls; }
            )sh" +
                command);
    }

    void make_project() const {
        std::filesystem::create_directory(scratch / "project");
        static_cast<void>(scratch.write("project/CMakeLists.txt", R"(
            cmake_minimum_required(VERSION 3.21)
            project(parser CXX)
            find_package(benchmark REQUIRED)
            add_executable(bench bench.cpp)
            target_link_libraries(bench benchmark::benchmark))"));
        std::filesystem::copy_file(TARE_SCRIPTS "../tests/harness/parser_benchmark.cpp",
                                   scratch / "project/bench.cpp");
        ASSERT_EQ(in_project("git init -q -b main; commit; git checkout -qb work").status, 0);
    }

    static std::string gate(const std::string& build) {
        return "TARE='" TARE_COMMAND
               "' GH_REPO=o/r GH_TOKEN=secret GITHUB_STEP_SUMMARY=../summary '" TARE_SCRIPTS
               "gate.sh' --build '" +
               build + "' --program out/bench --comment --filter /checked --budget 0.001 --noise 0";
    }

    /// A gate whose build adds what `command` prints to the file "seen", first for the merge base.
    [[nodiscard]] std::string gate_that_sees(const std::string& command) const {
        return gate("{ " + command + "; } >>" + scratch / "seen" +
                    "; mkdir out; ln -s " TARE_PARSER " out/bench");
    }

    /// Commits to main a submodule "lib" with a submodule "inner", whose origins are then gone.
    void add_submodules() const {
        const Result result = in_project(R"sh(set -e; git checkout -q main
            add() { git -c protocol.file.allow=always submodule -q add "../$1" "$1"; }
            cd ..; git init -q inner; git init -q lib
            cd inner; echo inner >file; commit; cd ../lib; echo old >file; add inner; commit
            cd ../project; add lib
            git -c protocol.file.allow=always submodule -q update --init --recursive
            commit; git checkout -qB work; rm -rf ../lib ../inner)sh");
        ASSERT_EQ(result.status, 0) << result.err;
    }
};

TEST_F(Gate, FailsASlowerBranchOfAnyProjectWithACommentAndPassesAnUnchangedOne) {
    make_project();
    const std::string command =
        gate("test -z \"$GH_TOKEN\"; cmake -B out -DCMAKE_BUILD_TYPE=Release; cmake --build out");
    const Result unchanged = in_project("echo '// A remark.' >>bench.cpp; commit; " + command);
    EXPECT_EQ(unchanged.status, 0) << unchanged.err;
    EXPECT_THAT(unchanged.out, StartsWith("**No regression found: 1 same."));

    const Result slower = in_project("sed -i '1i #define SLOWER' bench.cpp; commit; " + command);
    EXPECT_EQ(slower.status, 1) << slower.err;
    EXPECT_THAT(slower.out, HasSubstr("POST repos/o/r/issues/7/comments\n**Regression: 1 slower."));
    EXPECT_THAT(read_file(scratch / "summary"),
                HasSubstr("| parse/checked/manual_time | slower |"));
    EXPECT_EQ(in_project("git status --short --ignored").out, "");
}

TEST_F(Gate, RunsAnyCommandInEachCopy) {
    make_project();
    const Result result = in_project(
        "git checkout -q main; echo 4 >size; commit; git checkout -qB work; echo 40 >size; "
        "TARE='" TARE_COMMAND "' '" TARE_SCRIPTS "gate.sh' --build 'cp " TARE_PLAIN_PROGRAM
        " app' --prepare 'cp size input' "
        "--exec './app $(cat input)' --metric peak_bytes --budget 0.001 --noise 0");
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(result.out, StartsWith("**Regression: 1 slower."));
    EXPECT_THAT(result.out, HasSubstr("| touch_pages("));
}

TEST_F(Gate, ABuildThatFailsIsSaidInTheComment) {
    make_project();
    const Result result = in_project("echo >more; commit; " + gate("echo no compiler; false"));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.out, HasSubstr("comments\n**The comparison did not run"));
    EXPECT_THAT(read_file(scratch / "summary"), HasSubstr("\n    no compiler\n"));
}

TEST_F(Gate, InstallsGoogleBenchmarkBeforeTheProjectIsBuilt) {
    const MockProject project;
    const Result result = project.run(R"sh(export INSTALLED=$PWD/.git/installed; unset TARE
        echo 'need_packages() { echo "$@" >$INSTALLED; }' >>ci/setup.sh
        ci/gate.sh --build 'grep libbenchmark-dev $INSTALLED; cmake -B build' \
            --program build/bench_profiler --filter slowed --budget 0.001)sh");
    EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Gate, CopiesTheWorkTreeAsItStandsWithoutIgnoredFiles) {
    make_project();
    const Result result = in_project(
        "mkdir -p files/was_folder; cd files; touch gone was_folder/file; echo old >changed; "
        "cd ..; echo ignored >.gitignore; commit; git branch -f main; cd files; "
        "rm -r gone was_folder; echo new | tee changed was_folder 'a new one' >ignored; cd ..; " +
        gate_that_sees("cd files; LC_ALL=C ls -m; cat changed; cd .."));
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(read_file(scratch / "seen"),
              "changed, gone, was_folder\nold\na new one, changed, was_folder\nnew\n");
}

TEST_F(Gate, CopiesGitLfsFilesWithNoServerAndNamesThoseThatAreMissing) {
    if (shell(scratch, "git lfs version").status != 0) {
        GTEST_SKIP() << "this needs Git LFS";
    }
    make_project();
    const std::string command = gate_that_sees("head -c 7 data.bin");
    const Result whole = in_project(
        "export GIT_CONFIG_NOSYSTEM=1; git lfs install --local; git lfs track '*.bin'; echo old "
        ">data.bin; commit; git branch -f main; echo newer >data.bin; commit; " +
        command + " && echo newest >data.bin && " + command);
    EXPECT_EQ(whole.status, 0) << whole.err;
    EXPECT_EQ(read_file(scratch / "seen"), "old\nnewer\nold\nnewest\n");
    EXPECT_THAT(whole.out, testing::Not(HasSubstr("pointer")));

    const Result lacking = in_project("rm -r .git/lfs/objects; " + command);
    EXPECT_EQ(lacking.status, 0) << lacking.err;
    EXPECT_THAT(lacking.out, HasSubstr("    base/data.bin: this is only a Git LFS pointer."));
}

TEST_F(Gate, CopiesSubmodulesThatArePresentWithoutFetchingThem) {
    make_project();
    add_submodules();
    const Result result =
        in_project("cd lib; echo new >file; commit; cd ..; commit; echo changed >lib/inner/file; " +
                   gate_that_sees("cat lib/file lib/inner/file"));
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(read_file(scratch / "seen"), "old\ninner\nnew\nchanged\n");
}

TEST_F(Gate, NamesASubmoduleThatIsAbsentAndCannotBeFetched) {
    make_project();
    add_submodules();
    const Result result = in_project("git submodule -q deinit --all; " + gate_that_sees("true"));
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(read_file(scratch / "summary"), HasSubstr("    head/lib: the submodule's commit"));
}

TEST_F(Gate, InGitHubsMergeCommitItBlamesOnlyThePullRequestAndCommentsOnThat) {
    make_project();
    const Result result = in_project(
        "old=$(git rev-parse main); git checkout -q main; echo new >version; commit; git checkout "
        "-q work; echo >more; commit; git checkout -q --detach main; git -c user.name=test -c "
        "user.email=test merge -q --no-ff --no-edit work; GITHUB_EVENT_NAME=pull_request "
        "GITHUB_SHA=$(git rev-parse HEAD) " +
        gate("mkdir out; if test -e version; then ln -s " TARE_SLOWER_PARSER
             " out/bench; else ln -s " TARE_PARSER " out/bench; fi") +
        " --base $old");
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("POST repos/o/r/issues/7/comments\n**No regression found"));
}

TEST_F(Gate, RefusesTheEventThatGivesAForkAToken) {
    const Result result =
        shell(scratch, "GITHUB_EVENT_NAME=pull_request_target " + gate("touch ran"));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("Use pull_request."));
}

TEST_F(Gate, AComparisonThatLeftNoFileReplacesTheOldComment) {
    const std::string commit(40, 'a');
    static_cast<void>(
        scratch.write("pulls", R"([{"number": 7, "head": {"sha": ")" + commit + "\"}}]"));
    EXPECT_THAT(
        shell(scratch, "GH_REPO=o/r PATH=.:$PATH " TARE_SCRIPTS "comment.sh none.md " + commit).out,
        HasSubstr("comments\n**The comparison ended before it had a result"));
}

TEST_F(Gate, OurOwnSelectsARowForEachOfOurBudgets) {
    const std::string selected =
        '\n' + shell(scratch,
                     "bash -c '. \"$0\"; \"$1\" --benchmark_list_tests "
                     "--benchmark_filter=\"$filter\"' '" TARE_SCRIPTS "own-gate.env' " +
                         in_quotes(TARE_BENCH))
                   .out;
    const bool has_nvtx = bench("--benchmark_list_tests --benchmark_filter=^nvtx").status == 0;
    const auto file = nlohmann::json::parse(read_file(TARE_SCRIPTS "../results/budgets.json"));
    ASSERT_FALSE(file["budgets"].empty());
    for (const auto& budget : file["budgets"]) {
        if (const std::string name = budget["name"]; has_nvtx || !name.starts_with("nvtx/")) {
            EXPECT_THAT(selected, HasSubstr('\n' + name + '/'));
        }
    }
}

/// The workflow's container has no CUDA Toolkit, so its gate skips these.
TEST_F(Gate, OurNvtxRowsKeepTheirBudgets) {
    const std::string rows = "--benchmark_filter='^nvtx/(tare|registered_collected)/empty' ";
    if (bench(rows + "--benchmark_list_tests").status != 0 ||
        shell(scratch, "command -v valgrind").status != 0) {
        GTEST_SKIP() << "this needs the CUDA Toolkit and Valgrind";
    }
    ASSERT_EQ(bench(rows + "--tare_instructions --benchmark_out=run.json").status, 0);
    EXPECT_THAT(tare("compare run.json --budgets '" TARE_SCRIPTS "../results/budgets.json'").out,
                HasSubstr("Budgets: 0 of 2 broken"));
}

TEST(CompareScript, JudgesTheWorkTreeAgainstTheMergeBaseAndLeavesItAlone) {
    const MockProject project;
    const std::string script = "ci/compare.sh main --filter slowed --budget 0.3 --noise 0";
    // Neither the branch's last commit nor a main that has moved on hides the change.
    const Result slowed = project.run(
        "git checkout -qb work; commit new; commit new; git checkout -q main; commit renew; git "
        "checkout -q work; " +
        script);
    EXPECT_EQ(slowed.status, 1) << slowed.err;
    EXPECT_THAT(slowed.out, testing::StartsWith("**Regression: 1 slower."));
    EXPECT_THAT(project.run("echo old >version; " + script).out,
                testing::StartsWith("**No regression found: 1 same."));
    EXPECT_EQ(project.run("git status --short --ignored; git worktree list | wc -l").out,
              " M version\n1\n");
    EXPECT_EQ(project.run("ci/compare.sh typo").status, 2);
}

TEST_F(Gate, KeepsOneCommentOfItsOwn) {
    const std::string commit(40, 'a');
    static_cast<void>(scratch.write(
        "pulls", R"([{"number": 6, "head": {"sha": "b"}}, {"number": 7, "head": {"sha": ")" +
                     commit + "\"}}]"));
    const auto posted = [&](const std::string& author) {
        static_cast<void>(scratch.write(
            "comments", R"([{"id": 9, "body": "<!-- tare compare -->", "user": {"login": ")" +
                            author + "\"}}]"));
        return shell(scratch, "echo '$(text)' >c.md; GH_REPO=o/r PATH=.:$PATH " TARE_SCRIPTS
                              "comment.sh c.md " +
                                  commit)
            .out;
    };
    EXPECT_EQ(posted("another"), "POST repos/o/r/issues/7/comments\n$(text)\n");
    EXPECT_EQ(posted("github-actions[bot]"), "PATCH repos/o/r/issues/comments/9\n$(text)\n");
}

}  // namespace
}  // namespace tare::test
