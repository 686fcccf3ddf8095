#include <ctime>
#include <sstream>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <tare/analysis.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct MadeUpCall {
    std::string name;
    int host_ns;
    int device_ns = -1;  ///< Negative for a call on the CPU.
    std::string tag = "t";
};

/// Calls that follow one another from 2026-12-25 04:13:20 UTC, a second apart.
Trace trace_of(const std::vector<MadeUpCall>& calls) {
    json events = json::array();
    for (const MadeUpCall& call : calls) {
        json arguments{{"kernel_call",
                        {{"tag", call.tag}, {"rank", 0}, {"device", call.device_ns < 0 ? -1 : 1}}}};
        if (call.device_ns >= 0) {
            arguments["device_time"] = {{"device", 1},
                                        {"ns", call.device_ns},
                                        {"peak_bytes", (call.device_ns / 1000 << 20) + 99}};
        }
        events.push_back({{"ph", "X"},
                          {"name", call.name},
                          {"ts", events.size() * 1'000'000},
                          {"dur", call.host_ns / 1000.0},
                          {"args", arguments}});
    }
    const json other{{"tare_format", 1}, {"start_unix_ns", 1'798'172'000'000'000'000}};
    const Scratch scratch;
    return load_trace(
        scratch.write("t.json", json{{"traceEvents", events}, {"otherData", other}}.dump()));
}

/// The first word of each line that is one letter, or that is a tag's heading.
std::string order_in(const std::string& report) {
    std::istringstream lines{report};
    std::string order;
    for (std::string line; std::getline(lines, line);) {
        order += line.find(' ') == 1 ? line.substr(0, 1) : "";
        order += line.starts_with("Tag: ") && line != "Tag: t" ? line.substr(4) : "";
    }
    return order;
}

const Name& gemm() {
    static const Name name{"gemm"};
    return name;
}

TEST(KernelReport, HasTheDocumentedLayoutAndKeepsFractionsOfAMicrosecond) {
    EXPECT_EQ(kernel_report(trace_of({{"add", 400}, {"mm", 1500, 7000}, {"add", 700}})), R"(
=== Profiler Report for Rank 0 ===

Tag: t
Peak Device Memory Usage: 7 MB
Name                                    Count     Host Total(us)    Host %    Device Total(us)    Device %  Avg Host(us)    Avg Device(us)
add                                     2         1.100             42.31     0.000               0.00      0.550           0.000
mm                                      1         1.500             57.69     7.000               100.00    1.500           7.000
)");
}

TEST(KernelReport, TheLogListsCallsAsTheyEndedInLocalTime) {
    setenv("TZ", "XXX-2", 1);
    tzset();
    EXPECT_EQ(kernel_log(trace_of({{"add", 400}, {"mm", 1500, 7000}})), R"(
=== Kernel Call Log for Rank 0 ===

Tag: t
Idx     Timestamp               Name                                    Device          Host(us)    Device(us)  Peak Mem(MB)
0       2026-12-25 06:13:20     add                                     cpu             0.400       0.000       0
1       2026-12-25 06:13:21     mm                                      Device(CUDA, 1) 1.500       7.000       7
)");
    EXPECT_THAT(kernel_log(trace_of({{"long", 2'000'000'000}, {"short", 400}})),
                ContainsRegex("\n0 +2026-12-25 06:13:21 +short .*\n1 +2026-12-25 06:13:22 +long "));
    unsetenv("TZ");
    tzset();
}

TEST(KernelReport, SortsInAllEightOrders) {
    const Trace trace = trace_of(
        {{"c", 50, 10}, {"c", 50, 10}, {"c", 50, 10}, {"b", 90, 20}, {"a", 60, 19}, {"a", 61, 20}});
    for (const auto& [order, expected] : {std::pair{KernelOrder::name, "abc"},
                                          {KernelOrder::host_total, "cab"},
                                          {KernelOrder::host_percent, "cab"},
                                          {KernelOrder::host_average, "bac"},
                                          {KernelOrder::device_total, "acb"},
                                          {KernelOrder::device_percent, "acb"},
                                          {KernelOrder::device_average, "bac"},
                                          {KernelOrder::count, "cab"}}) {
        EXPECT_EQ(order_in(kernel_report(trace, order)), expected) << static_cast<int>(order);
    }
}

TEST(KernelReport, SortsRunsOnTheCpuAloneByExactFiguresAndTiesByName) {
    const Trace trace = trace_of({{"d", 10}, {"a", 10}, {"b", 10}, {"b", 11}, {"c", 10}});
    EXPECT_EQ(order_in(kernel_report(trace, KernelOrder::host_percent)), "bacd");
    EXPECT_EQ(order_in(kernel_report(trace, KernelOrder::host_average)), "bacd");
    EXPECT_EQ(order_in(kernel_report(trace, KernelOrder::device_percent)), "abcd");
}

TEST(KernelReport, TagsCountUpAndLongNamesKeepTheColumnsApart) {
    EXPECT_EQ(order_in(kernel_report(trace_of(
                  {{"xx", 1, -1, "Step_10"}, {"xx", 1, -1, "Step_2"}, {"xx", 1, -1, "Step"}}))),
              " Step Step_2 Step_10");
    const std::string report =
        kernel_report(trace_of({{std::string(60, 'n'), 1}, {"line\nbreak", 1}}));
    EXPECT_THAT(report, ContainsRegex("\nName {57}Count"));
    EXPECT_THAT(report, ContainsRegex("\nn{60} 1 "));
    EXPECT_THAT(report, HasSubstr("\nline\\x0abreak "));
}

TEST(Kernels, OnlyTheOutermostCallCountsAndSetsTheContext) {
    const KernelProfiler profiler;
    set_kernel_context(gemm());
    start_kernel();
    set_kernel_context(Name{"inner"}, {.cuda_device = 0, .rank = 5});
    start_kernel();
    {
        const KernelScope scope{Name{"innermost"}};
    }
    end_kernel();
    end_kernel();
    start_kernel();
    {
        TARE_RANGE("plain");
    }
    end_kernel();
    EXPECT_EQ(outline(profiler.trace()), "gemm gemm .plain");
    EXPECT_THAT(kernel_report(profiler.trace()),
                ContainsRegex("Rank 0 ===\n\nTag: Untagged\n.*\ngemm +2 [^\n]*\n$"));
}

TEST(Kernels, AnExceptionLeavesNoDepthBehind) {
    KernelProfiler profiler;
    const auto fail = [] {
        start_kernel(Name{"never ended"});
        throw std::runtime_error{"failed"};
    };
    EXPECT_ANY_THROW({
        const KernelScope scope{gemm()};
        fail();
    });
    {
        const KernelScope scope{Name{"next"}};
    }
    EXPECT_EQ(outline(profiler.trace()), "gemm next");
    EXPECT_ANY_THROW(fail());
    profiler.reset();
    {
        const KernelScope scope{gemm()};
    }
    EXPECT_EQ(outline(profiler.trace()), "gemm");
}

TEST(Kernels, AnUnmatchedEndIsCountedAndEndsNoOtherRange) {
    const KernelProfiler profiler;
    TARE_RANGE("step");
    end_kernel();
    {
        const KernelScope scope{gemm()};
    }
    EXPECT_EQ(outline(profiler.trace()), "step? .gemm");
    EXPECT_THAT(kernel_report(profiler.trace()), HasSubstr("Ends with nothing started: 1"));
}

TEST(Kernels, TheTagIsReadAtTheEndAndAResetClearsAll) {
    KernelProfiler profiler;
    set_kernel_tag("early");
    start_kernel(gemm());
    set_kernel_tag("late");
    end_kernel();
    EXPECT_EQ(order_in(kernel_log(profiler.trace())), " late0");
    {
        const KernelScope straddles{gemm()};
        profiler.reset();
    }
    EXPECT_EQ(kernel_report(profiler.trace()), "\n=== Profiler Report for Rank 0 ===\n");
    {
        const KernelScope scope{gemm()};
    }
    EXPECT_EQ(order_in(kernel_report(profiler.trace())), " Untagged");
}

TEST(Kernels, ACallOnADeviceThatWasNotTimedIsNotCalledZero) {
    const KernelProfiler profiler;
    std::jthread{[] {
        set_kernel_context({.cuda_device = 2});
        const KernelScope scope{gemm()};
    }}.join();
    EXPECT_THAT(kernel_log(profiler.trace()), ContainsRegex("Device\\(CUDA, 2\\) [0-9.]+ +- "));
    EXPECT_THAT(kernel_report(profiler.trace()), HasSubstr("unavailable, and left out: 1"));
}

TEST(Kernels, ThreadsRecordAndTagAtOnceAndEachRankGetsAFile) {
    KernelProfiler profiler;
    set_rank(7);
    const auto work = [](std::optional<int> rank) {
        set_kernel_context({.rank = rank});
        for (int i = 0; i < 2000; ++i) {
            set_kernel_tag(i % 2 == 0 ? "even" : "odd");
            const KernelScope scope{gemm()};
        }
    };
    {
        const std::array threads{std::jthread{work, 10}, std::jthread{work, 2},
                                 std::jthread{work, std::nullopt}};
    }
    const Trace trace = profiler.trace();
    set_rank(-1);
    profiler.reset();
    EXPECT_EQ(summarize(trace).total.calls, 6000U);
    EXPECT_THAT(kernel_report(trace), ContainsRegex("Rank 2 .*Rank 7 .*Rank 10 "));

    const Scratch scratch;
    std::filesystem::create_directory(scratch / "log.rank2");
    testing::internal::CaptureStderr();
    EXPECT_THAT(save_kernel_log(trace, scratch / "log"),
                ElementsAre(scratch / "log.rank7", scratch / "log.rank10"));
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("log.rank2: cannot be written"));
    EXPECT_EQ(save_kernel_report(trace, scratch / "report").size(), 3U);
    EXPECT_THAT(read_file(scratch / "report.rank7"),
                testing::AllOf(HasSubstr("Rank 7"), Not(HasSubstr("Rank 2"))));
    trace.save(scratch / "t.json");
    EXPECT_EQ(kernel_log(load_trace(scratch / "t.json")), kernel_log(trace));
}

TEST(Kernels, AtTheLimitEveryCallIsReportedOrCountedAsDropped) {
    const KernelProfiler profiler{{.memory_limit = 256 << 10}};
    for (int i = 0; i < 20'000; ++i) {
        const KernelScope scope{gemm()};
    }
    const Trace trace = profiler.trace();
    ASSERT_GT(trace.dropped_ranges(), 0U);
    EXPECT_THAT(kernel_report(trace),
                ContainsRegex("gemm +" + std::to_string(20'000 - trace.dropped_ranges()) +
                              " .*memory limit: "));
}

}  // namespace
}  // namespace tare::test
