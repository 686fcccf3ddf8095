#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <random>
#include <thread>

#include <gtest/gtest.h>

#include <tare/strategies/alloc/lazy.hpp>

#include "profiler/record/session.hpp"
#include "tests/profiler/decoded.hpp"

namespace tare::test {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20;

struct WatchedAlloc final : detail::BlockSource {
    std::atomic<std::size_t> held{0};
    std::atomic<std::size_t> most{0};
    std::atomic<std::size_t> allowed{detail::no_memory_limit};

    detail::Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        if (held >= allowed) {
            return {};
        }
        most = std::max(most.load(), held += detail::block_bytes);
        return detail::map_pages(detail::block_bytes);
    }
    void release(detail::Memory memory) noexcept override {
        held -= memory.size();
        detail::unmap_pages(memory);
    }
};

/// The shipped recorder, with its blocks counted.
class Memory : public testing::Test {
protected:
    void start(const Options& options) {
        detail::Setup setup = detail::shipped_setup(options, detail::tsc_unavailable());
        setup.source = &source;
        source.most = source.held.load();
        epoch_ = detail::start_session(detail::shipped_channel, setup);
    }
    [[nodiscard]] Trace stop() const {
        return detail::make_trace(detail::stop_session(detail::shipped_channel, epoch_));
    }

    WatchedAlloc& source = detail::immortal<WatchedAlloc>();

private:
    detail::Epoch epoch_ = detail::off;
};

/// `ranges` in all: one root, and pairs of a parent and a child.
void record_tree(std::uint64_t ranges) {
    TARE_RANGE("root");
    for (std::uint64_t i = 0; i < (ranges - 2) / 2; ++i) {
        TARE_RANGE("parent");
        TARE_RANGE("child");
    }
    TARE_RANGE("last");
}

bool nests_rightly(const std::vector<Span>& spans) {
    return std::ranges::all_of(spans, [](const Span& span) {
        const std::uint32_t depth = span.name == "child" ? 2 : 1;
        return span.depth == (span.name == "root" ? 0 : depth) && !span.unfinished;
    });
}

TEST_F(Memory, TenMillionRangesLevelOffAtTheLimitAndAreAllAccountedFor) {
    for (const WhenFull when_full : {WhenFull::drop, WhenFull::keep_newest}) {
        start({.memory_limit = 8 * mib, .when_full = when_full});
        record_tree(10'000'000);
        const Trace trace = stop();
        const std::vector<Span> spans = spans_of(trace);
        EXPECT_LE(source.most, 8 * mib);
        EXPECT_GT(spans.size(), 7 * mib / 12);
        EXPECT_EQ(spans.size() + trace.dropped_ranges(), 10'000'000U);
        EXPECT_TRUE(nests_rightly(spans));
        EXPECT_EQ(spans.front().name, "root");
        EXPECT_EQ(spans.back().name == "last", when_full == WhenFull::keep_newest);
    }
}

TEST_F(Memory, ThreadsShareOneLimit) {
    for (const WhenFull when_full : {WhenFull::drop, WhenFull::keep_newest}) {
        start({.memory_limit = 2 * mib, .when_full = when_full});
        {
            const std::jthread first{record_tree, 300'000};
            const std::jthread second{record_tree, 300'000};
            record_tree(300'000);
        }
        const Trace trace = stop();
        const std::vector<Span> spans = spans_of(trace);
        // An exiting thread's last block is counted off just before it is released.
        EXPECT_LE(source.most, 2 * mib + 2 * detail::block_bytes);
        EXPECT_EQ(spans.size() + trace.dropped_ranges(), 900'000U);
        EXPECT_TRUE(nests_rightly(spans));
    }
}

TEST_F(Memory, TheLeastLimitStillKeepsTheNewest) {
    start({.memory_limit = 0, .when_full = WhenFull::keep_newest});
    record_tree(100'000);
    const Trace trace = stop();
    EXPECT_TRUE(outline(trace).starts_with("root ") && outline(trace).ends_with(" .last"));
    EXPECT_EQ(source.most, detail::block_bytes);
}

TEST_F(Memory, IdleThreadsLeaveRoomForABusyOne) {
    for (const auto& [limit, when_full] : {std::pair{8 * mib, WhenFull::drop},
                                           {8 * mib, WhenFull::keep_newest},
                                           {mib / 4, WhenFull::keep_newest}}) {
        constexpr int idle = 40;
        std::barrier meet{idle + 1};
        start({.memory_limit = limit, .when_full = when_full});
        std::vector<std::jthread> threads(idle);
        for (std::jthread& thread : threads) {
            thread = std::jthread{[&] {
                TARE_MARK("idle");
                meet.arrive_and_wait();
                meet.arrive_and_wait();
            }};
        }
        meet.arrive_and_wait();
        record_tree(200'000);
        const Trace trace = stop();
        meet.arrive_and_wait();
        EXPECT_NE(outline(trace).find(" .last"), std::string::npos);
        EXPECT_EQ(trace.dropped_ranges() > 0, limit < mib);
    }
}

TEST_F(Memory, ManyOpenRangesDoNotStopAFlightRecorder) {
    start({.memory_limit = 0, .when_full = WhenFull::keep_newest});
    for (int depth = 0; depth < 1000; ++depth) {
        push(Name{"open"});
    }
    record_tree(100'000);
    EXPECT_TRUE(outline(stop()).ends_with(".last"));
}

TEST_F(Memory, AFlightRecorderForgetsThreadsThatExitedInsideARange) {
    start({.memory_limit = mib, .when_full = WhenFull::keep_newest});
    for (int thread = 0; thread < 50; ++thread) {
        std::thread{[] { push(Name{"never popped"}); }}.join();
    }
    record_tree(300'000);
    const Trace trace = stop();
    EXPECT_EQ(Decoded{trace}.threads.size(), 1U);
    EXPECT_EQ(spans_of(trace).size() + trace.dropped_ranges(), 300'050U);
}

TEST_F(Memory, RangesThatAreNeverEndedDoNotMakeAFlightRecorderGrow) {
    const Name name{"jumped past"};
    start({.memory_limit = mib, .when_full = WhenFull::keep_newest});
    for (int range = 0; range < 1'000'000; ++range) {
        push(name);
    }
    const Trace trace = stop();
    std::size_t bytes = 0;
    for (const detail::Piece& piece : data_of(trace).pieces) {
        bytes += piece.block->bytes;
    }
    EXPECT_LT(bytes, mib + mib / 16);
    EXPECT_EQ(spans_of(trace).size() + trace.dropped_ranges(), 1'000'000U);
}

TEST_F(Memory, AFlightRecorderKeepsTheTrueEndOfARandomProgram) {
    const std::array names{Name{"0"}, Name{"1"}, Name{"2"}, Name{"3"},
                           Name{"4"}, Name{"5"}, Name{"6"}};
    std::mt19937 random{1};
    start({.memory_limit = 0, .when_full = WhenFull::keep_newest});
    std::size_t depth = 0;
    std::uint64_t begun = 0;
    for (int step = 0; step < 2'000'000; ++step) {
        if (depth == 0 || (depth < 500 && random() % 2 == 0)) {
            push(names.at(depth++ % names.size()));
            ++begun;
        } else {
            pop();
            --depth;
        }
    }
    const Trace trace = stop();
    const std::vector<Span> spans = spans_of(trace);
    EXPECT_TRUE(std::ranges::all_of(spans, [&](const Span& span) {
        return span.name == names.at(span.depth % names.size()).text();
    }));
    EXPECT_EQ(std::ranges::count(spans, true, &Span::unfinished), depth);
    EXPECT_EQ(spans.size() + trace.dropped_ranges(), begun);
    EXPECT_EQ(summarize(trace).unmatched_ends, 0U);
}

TEST_F(Memory, AFlightRecorderThatGetsNoMoreRecyclesWhatItHas) {
    start({.when_full = WhenFull::keep_newest});
    source.allowed = source.held + 2 * mib;
    record_tree(1'000'000);
    source.allowed = detail::no_memory_limit;
    const Trace trace = stop();
    EXPECT_TRUE(outline(trace).starts_with("root ") && outline(trace).ends_with(" .last"));
    EXPECT_GT(spans_of(trace).size(), mib / 12);
}

TEST_F(Memory, ThousandsOfLiveThreadsDropNothingUnderTheDefaultLimit) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    constexpr int count = 200;
    const Options options{.memory_limit = 256 * mib / 10};
#else
    constexpr int count = 2000;
    const Options options;
#endif
    std::barrier all_have_recorded{count + 1};
    Recording recording{options};
    std::vector<std::jthread> threads(count);
    for (std::jthread& thread : threads) {
        thread = std::jthread{[&] {
            record_tree(2000);
            all_have_recorded.arrive_and_wait();
            all_have_recorded.arrive_and_wait();
        }};
    }
    all_have_recorded.arrive_and_wait();
    const Summary summary = summarize(recording.stop());
    all_have_recorded.arrive_and_wait();
    EXPECT_EQ(summary.dropped_ranges, 0U);
    EXPECT_EQ(summary.total.calls, 2000U * count);
}

TEST_F(Memory, TheTimeOfDiscardedRangesIsNotTheirParents) {
    start({.memory_limit = 0, .when_full = WhenFull::keep_newest});
    {
        TARE_RANGE("root");
        {
            TARE_RANGE("discarded");
            std::this_thread::sleep_for(std::chrono::milliseconds{2});
        }
        record_tree(100'000);
    }
    EXPECT_GE(summarize(stop()).unrecorded_ns, 1'900'000);
}

TEST_F(Memory, RepeatedDeepRecursionDecodesInOrder) {
    constexpr std::uint32_t depth = 10'000;
    const Name name{"level"};
    start({});
    for (std::uint32_t event = 0; event < 20 * 2 * depth; ++event) {
        event / depth % 2 == 0 ? push(name) : pop();
    }
    const Trace trace = stop();
    std::uint32_t seen = 0;
    EXPECT_TRUE(std::ranges::all_of(spans_of(trace), [&](const Span& span) {
        return span.depth == seen++ % depth && !span.unfinished;
    }));
    EXPECT_EQ(seen, 20 * depth);
}

TEST_F(Memory, ComesBackWhileAWorkerSitsIdle) {
    std::barrier meet{2};
    start({});
    const std::jthread worker{[&] {
        record_tree(500'000);
        meet.arrive_and_wait();
        meet.arrive_and_wait();
    }};
    meet.arrive_and_wait();
    EXPECT_GT(source.held, 5 * mib);
    static_cast<void>(stop());
    EXPECT_LE(source.held, detail::block_bytes);
    meet.arrive_and_wait();
}

TEST_F(Memory, AFreshBlockIsFaultedInAsItFills) {
    const auto resident_in = [](void* block) {
        std::array<unsigned char, detail::block_bytes / detail::page_bytes> pages{};
        EXPECT_EQ(mincore(block, detail::block_bytes, pages.data()), 0);
        return std::ranges::count_if(pages, [](unsigned char page) { return (page & 1U) != 0; });
    };
    const auto resident_pages = [&] {
        return resident_in(detail::writer_of(detail::shipped_cursor).block);
    };
    const detail::Memory trial = detail::map_pages(detail::block_bytes);
    const bool is_ignored =
        madvise(trial.data(), trial.size(), 23) == 0 && resident_in(trial.data()) < 64;
    detail::unmap_pages(trial);
    if (is_ignored || getpagesize() != detail::page_bytes) {
        GTEST_SKIP() << "pages are not of 4 KiB, or an emulator ignores MADV_POPULATE_WRITE";
    }
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    const Recording recording;
    detail::drain_shipped_pool();
    record_tree(100);
    EXPECT_EQ(resident_pages(), 1);
    record_tree(1000);
    EXPECT_EQ(resident_pages(), 8);
    record_tree(2000);
    EXPECT_EQ(resident_pages(), 16);
    prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
}

TEST_F(Memory, TheDefaultHasALimit) {
    EXPECT_EQ(detail::shipped_setup({}, "").memory_limit, 256 * mib);
}

}  // namespace
}  // namespace tare::test
