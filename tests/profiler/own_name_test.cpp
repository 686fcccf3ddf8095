// Every process, rank and net dump has a file of its own, and no run takes another's evidence.

#include "profiler/control/own_name.hpp"

#include <cstring>
#include <filesystem>

#include "tests/profiler/whole_programs.hpp"

namespace tare::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

using OwnName = WholePrograms;

TEST_F(OwnName, ProcessesThatEndAtOneMomentEachHaveTheirFile) {
    for (const char* settings :
         {"TARE_TRACE=t.json", "TARE_TRACE=t.tare TARE_MODE=sample", "TARE_TRACE=t.tare"}) {
        ASSERT_EQ(run("rm -rf t.* p?; here=$PWD; for p in 1 2 3 4; do mkdir p$p; ln -s ../go "
                      "p$p/go; (cd p$p; " +
                      std::string{settings}.insert(std::strlen("TARE_TRACE="), "../") +
                      R"( exec "$streaming" 1 1 wait) & done
                      for p in 1 2 3 4; do until [ -e p$p/waiting ]; do sleep 0.01; done; done
                      touch go; wait; rm go)")
                      .status,
                  0);
        EXPECT_EQ(files("t.").size(), 4U) << settings;
        for (const std::string& name : files("t.")) {
            EXPECT_EQ(calls("dynamic", name), 1U) << name;
        }
    }
}

TEST_F(OwnName, FilesOfOneProcessIdAreKeptApart) {
    // As of containers, in which every first process has the same id.
    std::vector<std::unique_ptr<detail::AtomicFile>> open;
    for (int container = 0; container < 3; ++container) {
        const fs::path wanted = scratch / "t.json.gz";
        detail::take_name({wanted},
                          *open.emplace_back(std::make_unique<detail::AtomicFile>(wanted)));
    }
    const std::string id = std::to_string(getpid());
    EXPECT_THAT(files("t."),
                ElementsAre("t." + id + "-2.json.gz", "t." + id + ".json.gz", "t.json.gz"));
}

TEST_F(OwnName, TheTraceOfAProgramThatDiedIsKeptBesideTheNextRuns) {
    for (const std::string name : {"t.tare", "t.json"}) {
        const Result result = run("rm -f t.*; export TARE_TRACE=" + name +
                                  R"(; "$unruly" ranges kill; "$unruly" kill; "$unruly" close)");
        EXPECT_THAT(result.err, HasSubstr("was from a program that did not finish"));
        ASSERT_THAT(files("t."), ElementsAre(testing::EndsWith(".tare"), name));
        EXPECT_EQ(calls("work", files("t.").front()), 20'000U);
        EXPECT_EQ(calls("work", name), 0U);
    }
}

TEST_F(OwnName, ALaterFileUnderTheNameIsReadInPlaceOfAKilledRun) {
    ASSERT_EQ(run(R"(TARE_TRACE=t.json "$unruly" ranges kill; sleep 0.05; cp )" +
                  in_quotes(fixture("trace_format_1.json")) + "t.json")
                  .status,
              0);
    EXPECT_EQ(calls("work", "t.json"), 0U);
}

TEST_F(OwnName, ATraceThatWasSavedBesideANameIsNoRecordingForIt) {
    ASSERT_EQ(run(R"(TARE_TRACE=t.json "$unruly" ranges)").status, 0);
    load_trace(fixture("trace_format_1.json")).save(scratch / "t.json.tare");
    EXPECT_EQ(calls("work", "t.json"), 20'000U);
}

TEST_F(OwnName, AProgramAfterAnExecTakesTheNameOnlyIfNothingWasRecordedUnderIt) {
    ASSERT_EQ(run(R"(TARE_TRACE=t.tare "$unruly" exec)").said(), "");
    EXPECT_THAT(files("t."), ElementsAre("t.tare"));
    ASSERT_EQ(run(R"(TARE_TRACE=t.tare "$unruly" ranges ranges exec)").status, 0);
    ASSERT_EQ(files("t.").size(), 2U);
    EXPECT_EQ(calls("work"), 40'000U);
    EXPECT_EQ(calls("work", files("t.").front()), 20'000U);
}

TEST_F(OwnName, WorkersThatAreForkedInTurnAfterARankIsSetKeepTheirFiles) {
    ASSERT_EQ(
        run(R"(TARE_TRACE=t.%r.tare "$unruly" rank fork_quietly fork_quietly fork_quietly)").status,
        0);
    std::uint64_t ranges = 0;
    for (const std::string& name : files("t.")) {
        ranges += calls("work", name);
    }
    EXPECT_EQ(ranges, 60'000U);
}

TEST_F(OwnName, APrivateTraceStaysPrivate) {
    for (const std::string name : {"t.tare", "t.json"}) {
        for (const char* end : {"", " kill"}) {
            static_cast<void>(run(
                ("name=" + name)
                    .append(
                        R"(; rm -f t.*; install -m 600 /dev/null $name; TARE_TRACE=$name "$unruly" ranges)") +
                end));
            for (const std::string& file : files("t.")) {
                EXPECT_EQ(fs::status(scratch / file).permissions(),
                          fs::perms::owner_read | fs::perms::owner_write)
                    << file;
            }
            EXPECT_EQ(calls("work", name), 20'000U);
        }
    }
}

}  // namespace
}  // namespace tare::test
