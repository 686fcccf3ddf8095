#include <coroutine>
#include <optional>
#include <thread>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare {
namespace {

using test::outline;

struct Job {
    // NOLINTNEXTLINE(readability-identifier-naming): the language asks for this name.
    struct promise_type {
        Job get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        static std::suspend_never initial_suspend() { return {}; }
        static std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};

Job first_async_job() {
    TARE_ASYNC_RANGE("first");
    co_await std::suspend_always{};
}

Job second_async_job() {
    TARE_ASYNC_RANGE("second");
    co_await std::suspend_always{};
}

Job ordinary_job() {
    TARE_RANGE("ordinary");
    co_await std::suspend_always{};
}

TEST(Suspension, AsyncRangesKeepTheirOwnEndsAcrossCoAwaitAndThreads) {
    Recording recording{{.clock = Clock::monotonic}};
    const Job first = first_async_job();
    const Job second = second_async_job();
    std::jthread{[&] {
        TARE_RANGE("worker");
        first.handle.resume();
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }}.join();
    second.handle.resume();
    const Trace trace = recording.stop();
    std::vector<test::Span> spans = test::Decoded{trace}.async_spans;
    std::ranges::sort(spans, {}, &test::Span::name);
    ASSERT_EQ(spans.size(), 2U);
    const test::Span worker = test::spans_of(trace).at(0);
    EXPECT_GE(spans[0].end_ns, worker.start_ns);
    EXPECT_LT(spans[0].end_ns, worker.end_ns);
    EXPECT_GE(spans[1].end_ns, worker.end_ns);
    const Summary summary = summarize(trace);
    EXPECT_EQ(summary.ends_out_of_order + summary.unfinished_ranges + summary.unmatched_ends, 0U);
}

TEST(Suspension, OrdinaryRangesThatEndOutOfOrderAreCountedInEveryModeAndFormat) {
    for (const Mode& mode : {Mode{}, sampling_mode()}) {
        Recording recording{{.mode = mode}};
        {
            TARE_RANGE("in order");
            const Job first = ordinary_job();
            const Job second = ordinary_job();
            first.handle.resume();
            second.handle.resume();
        }
        const Trace trace = recording.stop();
        EXPECT_EQ(outline(trace), "in order .ordinary ..ordinary");
        const test::Scratch scratch;
        for (const char* file : {"t.tare", "t.json"}) {
            trace.save(scratch / file);
            EXPECT_EQ(summarize(load_trace(scratch / file)).ends_out_of_order, 2U) << file;
        }
    }
}

TEST(Suspension, AnOrdinaryRangeThatEndsOnAnotherThreadEndsNoneOfThatThreads) {
    Recording recording;
    const Job job = ordinary_job();
    std::jthread{[&] {
        TARE_RANGE("worker");
        job.handle.resume();
        TARE_MARK("still inside");
    }}.join();
    const Trace trace = recording.stop();
    EXPECT_EQ(outline(trace), "ordinary? worker .!still inside");
    EXPECT_EQ(summarize(trace).ends_out_of_order, 1U);
}

TEST(Suspension, AScopeOfAnEarlierRecordingIsNotOutOfOrder) {
    std::optional<Recording> recording{std::in_place};
    const Job job = ordinary_job();
    recording.emplace();
    {
        TARE_RANGE("later");
        job.handle.resume();
        TARE_MARK("still inside");
    }
    const Trace trace = recording->stop();
    EXPECT_EQ(outline(trace), "later .!still inside");
    EXPECT_EQ(summarize(trace).ends_out_of_order, 0U);
}

}  // namespace
}  // namespace tare
