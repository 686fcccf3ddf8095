#include <nvtx3/nvToolsExt.h>

#include <latch>
#include <mutex>
#include <thread>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>
#include <tare/nvtx.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/shell.hpp"

namespace tare::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A tool that notes each call, and answers as NVTX does when there is none.
class NvtxMode : public testing::Test {
protected:
    void SetUp() override {
        calls.clear();
        nvtxInitialize(nullptr);
        auto& globals = NVTX_VERSIONED_IDENTIFIER(nvtxGlobals);
        globals.nvtxRangePushA_impl_fnptr = [](const char* text) { return note(text); };
        globals.nvtxRangePop_impl_fnptr = [] { return note("pop"); };
    }

    static int note(const char* text) {
        static std::mutex mutex;
        const std::lock_guard lock{mutex};
        calls.emplace_back(text);
        return NVTX_NO_PUSH_POP_TRACKING;
    }

    static inline std::vector<std::string> calls;
    const Name mul{"mul"};
};

TEST_F(NvtxMode, LabelsCarryTheSequenceAndNothingIsKept) {
    Recording recording{{.mode = nvtx_mode()}};
    push_forward(mul, {12});
    push_backward(mul, {12});
    push_forward(mul, {-1});
    push_backward(Name{std::string(5000, 'x')}, {std::numeric_limits<std::int64_t>::max()});
    EXPECT_THAT(calls, ElementsAre("mul, seq=12", "mul, stashed seq=12", "mul",
                                   std::string(4000, 'x') + ", stashed seq=9223372036854775807"));
    EXPECT_EQ(outline(recording.stop()), "");
    EXPECT_EQ(std::ranges::count(calls, "pop"), 4);
}

TEST_F(NvtxMode, ARangeFromBeforeTheStartPopsNothing) {
    push(mul);
    const Recording recording{{.mode = nvtx_mode()}};
    pop();
    EXPECT_THAT(calls, ElementsAre());
}

TEST_F(NvtxMode, AStopInMidRangeLeavesEveryThreadBalanced) {
    std::optional<Recording> recording{Options{.mode = nvtx_mode()}};
    std::latch begun{3};
    std::latch stopped{1};
    std::latch ended{2};
    const auto wait_for_stop = [&] {
        begun.count_down();
        stopped.wait();
    };
    std::latch checked{1};
    std::array threads{std::jthread{[&] {
                           {
                               TARE_RANGE("scope");
                               wait_for_stop();
                           }
                           ended.count_down();
                           checked.wait();
                       }},
                       std::jthread{[&] {
                           push(mul);
                           wait_for_stop();
                           pop();
                           pop();
                           ended.count_down();
                           checked.wait();
                       }},
                       std::jthread{[&] {
                           push(mul);
                           wait_for_stop();
                       }}};
    begun.wait();
    recording.reset();
    stopped.count_down();
    ended.wait();
    threads[2].join();
    EXPECT_EQ(std::ranges::count(calls, "pop"), 3);
    checked.count_down();
    threads = {};
    EXPECT_EQ(calls.size(), 6U);
}

class Collector : public testing::Test {
protected:
    /// Each process's trace.
    std::vector<Trace> collect(const std::string& acts) {
        // ThreadSanitizer must be told that a forked child may start a thread.
        const Result result =
            shell(scratch, "TSAN_OPTIONS=die_after_fork=0 NVTX_INJECTION64_PATH=" +
                               in_quotes(TARE_COLLECTOR) + in_quotes(TARE_NVTX_PROGRAM) + acts);
        EXPECT_EQ(result.status, 0) << result.err;
        std::vector<Trace> traces;
        for (const std::filesystem::path& file :
             std::filesystem::directory_iterator{scratch / ""}) {
            if (file.filename().string().starts_with("tare-nvtx-")) {
                // As tare record converts it.
                const Scratch converted;
                load_trace(file).save(converted / "t.json");
                traces.push_back(load_trace(converted / "t.json"));
                text += read_file(converted / "t.json");
            }
        }
        return traces;
    }

    Scratch scratch;
    std::string text;
};

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
TEST_F(Collector, PayloadCallsPairWithPlainOnesAndAreNamedByTheirSchemas) {
    const std::vector<Trace> traces = collect("payloads");
    ASSERT_EQ(traces.size(), 1U);
    EXPECT_EQ(
        outline(traces[0]),
        "plain push plain push pointed to full registered schema !(NVTX payload) ~pointed to");
}
#endif

TEST_F(Collector, RecordsTheCApi) {
    const Trace trace = collect("c").at(0);
    EXPECT_EQ(outline(trace), "outer .größe 日本 😀 ..! ..!mark aten::mul ~handed over");
    const Decoded decoded{trace};
    EXPECT_EQ(decoded.threads.at(0).name + ", " + decoded.threads.at(1).name,
              "main thread, worker");
    EXPECT_EQ(summarize(trace).unmatched_ends, 1U);
    EXPECT_THAT(text, HasSubstr(R"("label_fields":"seq = 3, op_id = 7")"));
}

TEST_F(Collector, RecordsTheWrappersDomainsAndRegisteredStrings) {
    EXPECT_EQ(outline(collect("wrapper").at(0)), "wrapper .solve ..!done ~span");
    for (const char* name : {"solve", "done", "span"}) {
        EXPECT_THAT(text, HasSubstr(std::string{R"("cat":"library","name":")"} + name));
    }
}

TEST_F(Collector, EachDomainPopsItsOwnRanges) {
    const Trace trace = collect("crossed").at(0);
    EXPECT_EQ(outline(trace), "around .second ..inside second .!after ~first");
    const Decoded decoded{trace};
    EXPECT_LE(decoded.async_spans.at(0).end_ns, decoded.spans.at(2).start_ns);
    EXPECT_GE(decoded.async_spans[0].end_ns, decoded.spans[1].start_ns);
}

TEST_F(Collector, EachChildThatMakesACallHasAFileOfItsOwn) {
    std::vector<std::string> outlines;
    std::ranges::transform(collect("children"), std::back_inserter(outlines), outline<Trace>);
    EXPECT_THAT(outlines, testing::UnorderedElementsAre("parent", "child", "child"));
}

TEST_F(Collector, NvtxModeGivesWhatCpuModeGives) {
    const Trace collected = collect("cpu_mode nvtx_mode").at(0);
    EXPECT_EQ(outline(collected), outline(load_trace(scratch / "cpu.json")));
    EXPECT_THAT(
        outline(collected),
        HasSubstr("step .mul ..!mark .mul ..kernel .add ..2 ...MulBackward ~span ~span ~span"));
    EXPECT_THAT(text, HasSubstr(R"("label_fields":"stashed seq=5")"));
}

}  // namespace
}  // namespace tare::test
