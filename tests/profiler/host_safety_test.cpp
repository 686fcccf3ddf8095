// Whatever a host does, a recording leaves it as it would be without one.

#include <unistd.h>

#include <csignal>
#include <map>

#include "tests/profiler/whole_programs.hpp"

namespace tare::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::uint64_t ranges_at_a_time = 20'000;

class HostSafety : public WholePrograms {
protected:
    void SetUp() override {
        if (has_thread_sanitizer) {
            GTEST_SKIP()
                << "ThreadSanitizer has a thread of its own, and follows no clone or remapping";
        }
    }

    [[nodiscard]] Result act(const std::string& settings, const std::string& actions) const {
        // LeakSanitizer needs /proc, and the right to trace its own process.
        return run(
            "rm -f t.* own-*; umask 0; chmod 777 .; ASAN_OPTIONS=detect_leaks=0:handle_sigbus=0 " +
            settings + R"( "$unruly" )" + actions);
    }

    [[nodiscard]] std::map<std::string, std::string> own_files() const {
        std::map<std::string, std::string> contents;
        for (const std::string& name : files("own-")) {
            contents[name] = read_file(scratch / name);
        }
        return contents;
    }
};

// TARE_FUZZ_ROUNDS makes it longer.
TEST_F(HostSafety, ItsStatusAndItsFilesAreThoseOfARunWithoutTare) {
    if (has_sanitizer) {
        GTEST_SKIP() << "the sanitizers open descriptors of their own, in any thread";
    }
    const char* const wanted = std::getenv("TARE_FUZZ_ROUNDS");
    for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 12); ++seed) {
        const std::string actions = "seed " + std::to_string(seed);
        const int status = act("", actions).status;
        const auto contents = own_files();
        ASSERT_EQ(status, seed % 4 == 0 ? 0 : seed % 3);
        for (const char* settings :
             {"TARE_TRACE=t.tare", "TARE_TRACE=t.json", "TARE_TRACE=t.tare TARE_MODE=sample",
              "TARE_TRACE=t.tare TARE_WHEN_FULL=keep_newest TARE_MEMORY_LIMIT=512KiB"}) {
            EXPECT_EQ(act(settings, actions).status, status) << settings << ' ' << actions;
            EXPECT_EQ(own_files(), contents) << settings << ' ' << actions;
        }
    }
}

TEST_F(HostSafety, TareHasNoDescriptorInItsTable) {
    const std::string actions = "descriptors ranges descriptors";
    EXPECT_EQ(act("TARE_TRACE=t.tare", actions).out, act("", actions).out);
    for (const char* closing :
         {"close ranges", "ranges close_all ranges", "ranges close_all kill 2>&-"}) {
        static_cast<void>(act("TARE_TRACE=t.tare", closing));
        EXPECT_THAT(read_file(scratch / "own-0"), testing::MatchesRegex("(line\n)+"));
        EXPECT_GE(calls("work"), ranges_at_a_time) << closing;
    }
}

TEST_F(HostSafety, TareHasNoThreadBeforeTheFirstRange) {
    // As a new user namespace does, this fails in a process with several threads.
    for (const char* settings : {"TARE_TRACE=t.tare", "TARE_TRACE=t.tare TARE_MODE=sample"}) {
        EXPECT_EQ(act(settings, "unshare ranges").status, 0);
        EXPECT_EQ(calls("work"), ranges_at_a_time);
    }
}

TEST_F(HostSafety, ATruncationCostsOneWarningAndCountedRanges) {
    for (const char* settings : {"", "TARE_WHEN_FULL=keep_newest"}) {
        const Result result =
            act(std::string{"TARE_TRACE=t.tare "} + settings, "ranges truncate ranges ranges");
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.err, HasSubstr("t.tare: it was truncated"));
        EXPECT_EQ(lines_in(result.err), 1);
        EXPECT_GT(calls("work"), ranges_at_a_time);
        EXPECT_GE(summary().dropped_ranges, ranges_at_a_time);
        EXPECT_THAT(summary().warnings, Contains(HasSubstr("truncated")));
    }
    ASSERT_EQ(act("TARE_TRACE=t.tare TARE_MODE=sample", "ranges truncate ranges").status, 0);
    EXPECT_EQ(calls("work"), 2 * ranges_at_a_time);
}

TEST_F(HostSafety, PlainRangesAddUpAfterATruncation) {
    ASSERT_EQ(run(R"(TARE_TRACE=t.tare "$load" truncating 1 4000000)").status, 0);
    EXPECT_GT(summary().dropped_ranges, 0U);
    EXPECT_NEAR(static_cast<double>(calls("work") + summary().dropped_ranges), 4e6, 40);
}

TEST_F(HostSafety, ItsOwnFaultsReachItsHandlerOrEndIt) {
    const auto status_of = [&](const char* actions) {
        return act("TARE_TRACE=t.tare", actions).status;
    };
    EXPECT_EQ(status_of("ranges own_fault"), 128 + SIGBUS);
    EXPECT_EQ(status_of("ranges handler ranges own_fault truncate ranges own_fault"), 0);
    EXPECT_EQ(status_of("handler ranges restore_handler ranges own_fault"), 128 + SIGBUS);
    EXPECT_EQ(status_of("block ranges truncate ranges"), 0);
    EXPECT_EQ(status_of("ranges block ranges truncate ranges"), 0);
}

TEST_F(HostSafety, AChildOfCloneLeavesItsParentsTraceAlone) {
    for (const char* mode :
         {"TARE_MODE=trace", "TARE_MODE=sample", "TARE_CLOCK=tsc", "TARE_WHEN_FULL=keep_newest"}) {
        const Result result =
            act(std::string{"TARE_TRACE=t.tare "} + mode, "ranges clone clone_exit ranges");
        EXPECT_EQ(result.status, 0) << mode;
        EXPECT_EQ(summary().total.calls, 4 * ranges_at_a_time + 2) << mode;
        EXPECT_EQ(summary().unmatched_ends, 0U);
        EXPECT_EQ(files("t.").size(), 1U);
    }
}

TEST_F(HostSafety, WhatItRecordsAfterGivingUpItsRightsIsSaved) {
    if (geteuid() != 0) {
        GTEST_SKIP() << "only root has rights to give up";
    }
    for (const char* settings :
         {"TARE_TRACE=t.tare", "TARE_TRACE=t.tare TARE_MODE=sample", "TARE_TRACE=t.json"}) {
        for (const char* actions :
             {"setuid ranges ranges", "chroot ranges ranges", "ranges setuid ranges"}) {
            EXPECT_EQ(run(std::string{"rm -f t.*; chmod 755 .; ASAN_OPTIONS=detect_leaks=0 "} +
                          settings + R"( "$unruly" )" + actions)
                          .status,
                      0);
            const std::string name =
                std::string_view{settings}.ends_with("json") ? "t.json" : "t.tare";
            EXPECT_EQ(calls("work", name), 2 * ranges_at_a_time) << settings << ' ' << actions;
            EXPECT_THAT(summary(name).warnings, IsEmpty());
        }
    }
}

TEST_F(HostSafety, ItsBufferedOutputOutlivesItsLastThread) {
    const std::string without_tare = act("", "descriptors").out;
    EXPECT_EQ(act("TARE_TRACE=t.json", "ranges descriptors pthread_exit").out, without_tare);
    EXPECT_EQ(files("t."), std::vector<std::string>{"t.json"});
}

TEST_F(HostSafety, AFirstRangeIsNoCancellationPoint) {
    EXPECT_EQ(act("TARE_TRACE=t.tare", "cancelled").status, 0);
    EXPECT_EQ(calls("work"), ranges_at_a_time);
}

TEST_F(HostSafety, ItsAllocatorMayHoldTheFirstRange) {
    for (const std::string settings :
         {"", "TARE_MODE=sample", "EVERY_ALLOCATION=1", "EVERY_ALLOCATION=1 TARE_MODE=sample"}) {
        const std::string start =
            settings + " ASAN_OPTIONS=detect_leaks=0 TARE_TRACE=t.json timeout -s KILL 60 ";
        EXPECT_EQ(run(start + in_quotes(TARE_LOCKING_ALLOCATOR)).status, 0);
        EXPECT_EQ(calls("large allocation", "t.json"), 1U);
        EXPECT_THAT(run(start + in_quotes(TARE_PROFILED_ALLOCATOR)).status, testing::Le(1));
        EXPECT_GT(calls("new", "t.json"), 0U);
    }
}

TEST_F(HostSafety, AnOlderKernelLosesNothing) {
    const Result result = act(R"(TARE_TRACE=t.json "$older_kernel")", "ranges close ranges");
    if (result.status == 77) {
        GTEST_SKIP() << "there is no seccomp here";
    }
    EXPECT_EQ(result.said(), "");
    EXPECT_EQ(calls("work", "t.json"), 2 * ranges_at_a_time);
    EXPECT_EQ(read_file(scratch / "own-0"), "line\nline\nline\n");
    EXPECT_EQ(files(".tare"), std::vector<std::string>{});
}

}  // namespace
}  // namespace tare::test
