#include <pthread.h>

#include <array>
#include <barrier>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include "tests/profiler/decoded.hpp"

namespace tare {
namespace {

using test::outline;
using test::Span;
using test::spans_of;

TEST(Threads, NoEventCrossesRecordings) {
    // A range is named by the cycle that its thread saw after the range's recording had started.
    std::atomic<int> cycle{0};
    std::atomic<int> written{0};
    const auto work = [&](const std::stop_token& done) {
        while (!done.stop_requested()) {
            TARE_RANGE("outer");
            TARE_RANGE_DYNAMIC(std::to_string(cycle.load()));
            if (++written % 16 == 0) {
                std::this_thread::yield();
            }
        }
    };
    const std::array workers{std::jthread{work}, std::jthread{work}};
    std::size_t checked = 0;
    for (int i = 1; i <= 1000; ++i) {
        cycle = i;
        Recording recording;
        for (const int before = written; written < before + 8;) {
            std::this_thread::yield();
        }
        const Trace trace = recording.stop();
        ASSERT_EQ(detail::count_spans(test::data_of(trace)).unmatched_ends, 0U);
        // A thread may have read the cycle just before a stop; it cannot do so twice.
        std::size_t stale = 0;
        for (const Span& span : spans_of(trace)) {
            stale += span.name != "outer" && span.name != std::to_string(i) ? 1U : 0U;
            ASSERT_LE(span.depth, 1U);
            ++checked;
        }
        ASSERT_LE(stale, workers.size());
    }
    EXPECT_GT(checked, 1000U);
}

TEST(Threads, OfTwoStopsAtOnceOneGetsTheTrace) {
    for (int round = 0; round < 100; ++round) {
        Recording recording;
        TARE_MARK("mark");
        std::atomic<int> traces{0};
        std::atomic<int> refusals{0};
        std::barrier together{2};
        const auto stop = [&] {
            together.arrive_and_wait();
            try {
                traces += outline(recording.stop()) == "!mark" ? 1 : 0;
            } catch (const std::logic_error&) {
                ++refusals;
            }
        };
        std::thread other{stop};
        stop();
        other.join();
        ASSERT_EQ(traces, 1);
        ASSERT_EQ(refusals, 1);
    }
}

TEST(Threads, ShortLivedThreadsStayDistinctAndSmall) {
    constexpr std::size_t count = 300;
    Recording recording;
    for (std::size_t i = 0; i < count; ++i) {
        std::thread{[i] {
            pthread_setname_np(pthread_self(), std::to_string(i).c_str());
            TARE_RANGE("work");
        }}.join();
    }
    const Trace trace = recording.stop();
    std::set<std::string> names;
    std::size_t bytes = 0;
    for (const detail::Piece& piece : test::data_of(trace).pieces) {
        names.insert(piece.thread.name.data());
        bytes += piece.block->bytes;
    }
    EXPECT_EQ(names.size(), count);
    EXPECT_LT(bytes, count * 288);
}

TEST(Threads, WorkersFromBeforeTheStartAndGoneBeforeTheStopAppearByName) {
    std::barrier meet{2};
    const std::jthread early{[&] {
        set_thread_name("a name longer than the kernel's 15 bytes");
        meet.arrive_and_wait();
        meet.arrive_and_wait();
        TARE_MARK("early");
        meet.arrive_and_wait();
        meet.arrive_and_wait();
    }};
    meet.arrive_and_wait();
    Recording recording;
    meet.arrive_and_wait();
    meet.arrive_and_wait();
    std::thread{[] {
        TARE_MARK("gone");
        set_thread_name("named late");
    }}.join();
    const Trace trace = recording.stop();
    meet.arrive_and_wait();
    const test::Decoded decoded{trace};
    EXPECT_EQ(outline(trace), "!early !gone");
    EXPECT_EQ(decoded.threads.at(0).name, "a name longer than the kernel's 15 bytes");
    EXPECT_EQ(decoded.threads.at(1).name, "named late");
}

TEST(Threads, ASpanMayEndOnAnotherThread) {
    Recording recording;
    AsyncSpan request{"request"};
    const AsyncSpan open{"open"};
    TARE_MARK("before");
    std::thread{[span = std::move(request)]() mutable {
        TARE_MARK("there");
        span.end();
        span.end();
    }}.join();
    const Trace trace = recording.stop();
    ASSERT_EQ(outline(trace), "!before !there ~request ~open?");
    const test::Decoded decoded{trace};
    EXPECT_LE(decoded.async_spans[0].start_ns, decoded.spans[0].start_ns);
    EXPECT_GE(decoded.async_spans[0].end_ns, decoded.spans[1].start_ns);
}

TEST(Threads, ASnapshotShowsWhereAThreadHangsAndTheRecordingGoesOn) {
    Recording recording;
    std::barrier meet{2};
    std::thread worker{[&] {
        TARE_RANGE("task");
        TARE_RANGE("stuck");
        meet.arrive_and_wait();
        meet.arrive_and_wait();
    }};
    meet.arrive_and_wait();
    const Trace snapshot = recording.snapshot();
    meet.arrive_and_wait();
    worker.join();
    EXPECT_EQ(outline(recording.stop()), "task .stuck");
    EXPECT_EQ(outline(snapshot), "task? .stuck?");
}

TEST(Threads, SnapshotsOfABusyFlightRecorderAreWhole) {
    const Recording recording{{.memory_limit = 1 << 20, .when_full = WhenFull::keep_newest}};
    std::atomic<int> written{0};
    const auto work = [&](const std::stop_token& done) {
        TARE_RANGE("loop");
        for (; !done.stop_requested(); ++written) {
            TARE_RANGE_DYNAMIC(std::string(200, 'x'));
        }
    };
    const std::array workers{std::jthread{work}, std::jthread{work}};
    for (int round = 0; round < 20; ++round) {
        for (const int before = written; written < before + 3000;) {
            std::this_thread::yield();
        }
        const Trace snapshot = recording.snapshot();
        const std::vector<Span> spans = spans_of(snapshot);
        ASSERT_GT(spans.size(), 2U);
        for (const Span& span : spans) {
            ASSERT_EQ(span.name, span.depth == 0 ? "loop" : std::string(200, 'x'));
        }
    }
}

TEST(Threads, ARangeInAThreadLocalDestructorIsRecorded) {
    struct AtExit {
        ~AtExit() { TARE_RANGE("at exit"); }
    };
    Recording recording;
    std::thread{[] {
        static thread_local const AtExit at_exit;
        TARE_RANGE("work");
    }}.join();
    EXPECT_EQ(outline(recording.stop()), "work at exit");
}

TEST(Threads, ARangeAfterTheThreadHasLeftIsCounted) {
    Recording recording;
    TARE_MARK("makes tare's key first, so that its destructor runs first");
    pthread_key_t key{};
    ASSERT_EQ(pthread_key_create(&key, [](void*) { TARE_RANGE("too late"); }), 0);
    std::thread{[&] {
        pthread_setspecific(key, &key);
        TARE_RANGE("work");
    }}.join();
    pthread_key_delete(key);
    EXPECT_EQ(recording.stop().dropped_ranges(), 1U);
}

TEST(Threads, SequenceNumbersCountPerThread) {
    const Sequence here = next_sequence();
    Sequence there;
    std::thread{[&] { there = next_sequence(); }}.join();
    EXPECT_EQ(there.number, 0);
    EXPECT_NE(there.thread, here.thread);
}

TEST(Threads, ThreadsThatInternOneTextShareIt) {
    std::array<std::vector<const char*>, 2> texts;
    const auto intern_many = [&](std::size_t thread) {
        for (int i = 0; i < 10'000; ++i) {
            texts.at(thread).push_back(Name{"name " + std::to_string(i)}.text().data());
        }
    };
    std::thread other{intern_many, 1};
    intern_many(0);
    other.join();
    EXPECT_TRUE(texts[0] == texts[1]);
    EXPECT_STREQ(texts[0].back(), "name 9999");
}

}  // namespace
}  // namespace tare
