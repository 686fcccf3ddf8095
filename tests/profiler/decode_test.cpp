#include <random>

#include <gtest/gtest.h>

#include <tare/analysis.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

constexpr std::int64_t hour = 3'600'000'000'000;

using Times = std::vector<std::pair<std::int64_t, std::int64_t>>;

Times times_of(const detail::RecordedBlocks& trace) {
    Times times;
    for (const Span& span : spans_of(trace)) {
        times.emplace_back(span.start_ns, span.end_ns);
    }
    return times;
}

/// Records empty ranges until one is dropped, and returns how many it tried.
std::uint64_t fill_up(Scripted& script) {
    std::uint64_t tried = 0;
    for (; tried == 0 || detail::writer_of(Scripted::Recorder::State::cursor()).dropped_ranges == 0;
         ++tried) {
        script.push("filler").pop();
    }
    return tried;
}

TEST(Time, IsExactAcrossAnyGap) {
    constexpr std::int64_t longest = detail::max_value;
    Scripted script;
    script.at(5).push("a").at(5 + longest).pop();
    script.push("b").at(6 + 2 * longest).pop();
    script.at(hour).push("c").at(hour + 30).pop();
    EXPECT_EQ(times_of(script.stop()),
              (Times{{5, 5 + longest}, {5 + longest, 6 + 2 * longest}, {hour, hour + 30}}));
}

TEST(Time, IsExactWhenShortStepsAddUpToMoreThanAValueHolds) {
    constexpr std::int64_t step = detail::max_value / 3;
    Scripted script;
    Times expected;
    for (std::int64_t start = 0; start < 20 * step; start += 2 * step) {
        script.at(start).push("a").at(start + step).pop();
        expected.emplace_back(start, start + step);
    }
    EXPECT_EQ(times_of(script.stop()), expected);
}

TEST(Time, StandsStillWhileAClockThatSteppedBackCatchesUp) {
    Scripted script;
    script.at(-50).push("before the start").at(100).pop();
    script.push("steps back").at(40).pop();
    script.at(90).push("catches up").at(130).pop();
    EXPECT_EQ(times_of(script.stop()), (Times{{0, 100}, {100, 100}, {100, 130}}));
}

TEST(Time, AnUnfinishedRangeLastsUntilTheStop) {
    Scripted script;
    EXPECT_EQ(times_of(script.at(10).push("open").at(70).stop()), (Times{{10, 70}}));
}

TEST(Time, TicksAreScaledBetweenTheAnchors) {
    constexpr detail::Ticks boot = detail::Ticks{1} << 62;
    const detail::Timeline timeline{{boot, 500}, {boot + 4'000'000'000, 1'000'000'500}};
    EXPECT_EQ(timeline.duration_ns(), 1'000'000'000);
    EXPECT_EQ(timeline.nanoseconds(boot + 120), 30);
    EXPECT_EQ(timeline.nanoseconds(boot + 3'000'000'000), 750'000'000);
    EXPECT_EQ(timeline.nanoseconds(boot - 1), 0);
}

TEST(Time, AnAnchorIsTheMiddleOfItsNarrowestBracket) {
    static int reads = 0;
    reads = 0;
    const detail::ClockInfo clock{"uneven", false, []() noexcept -> detail::Ticks {
                                      const int bracket = reads / 2;
                                      const int width = bracket == 7 ? 10 : 500;
                                      const int ticks = 1000 * bracket + (reads++ % 2) * width;
                                      return static_cast<detail::Ticks>(ticks);
                                  }};
    EXPECT_EQ(detail::take_anchor(clock).ticks, 7005U);
}

TEST(Decode, ARandomProgramComesBackInOrderOfBeginning) {
    std::mt19937 random{1};
    Scripted script;
    Times expected;
    std::vector<std::size_t> open;
    std::int64_t now = 0;
    for (int step = 0; step < 200'000 || !open.empty(); ++step) {
        now += static_cast<std::int64_t>(random() % 3);
        if (open.empty() || (step < 200'000 && random() % 2 == 0)) {
            open.push_back(expected.size());
            expected.emplace_back(now, 0);
            script.at(now).push("range");
        } else {
            expected[open.back()].second = now;
            open.pop_back();
            script.at(now).pop();
        }
    }
    EXPECT_TRUE(times_of(script.stop()) == expected);
}

TEST(Decode, TenThousandLevelsKeepTheirDepth) {
    Scripted script;
    for (int i = 0; i < 10'000; ++i) {
        script.push("level");
    }
    const auto spans = spans_of(script.stop());
    ASSERT_EQ(spans.size(), 10'000U);
    EXPECT_EQ(spans.back().depth, 9'999U);
}

TEST(Storage, ARangeTakesTwelveBytesAndAChainedOneEight) {
    const auto bytes_for = [](int ranges, bool chained) {
        Scripted script;
        {
            detail::BasicChain<Scripted::Recorder> chain;
            for (int i = 0; i < ranges; ++i) {
                chained ? chain.next(detail::intern("a"))
                        : static_cast<void>(script.push("a").pop());
            }
        }
        return script.stop().pieces.front().events.size_bytes();
    };
    EXPECT_EQ(bytes_for(2000, false) - bytes_for(1000, false), 12'000U);
    EXPECT_EQ(bytes_for(2000, true) - bytes_for(1000, true), 8'000U);
}

TEST(Storage, NoRangePaysForARefill) {
    Scripted script;
    Scripted::source().refill_ns = 1000;
    {
        detail::BasicChain<Scripted::Recorder> chain;
        const detail::Label label = detail::intern("a");
        for (int i = 0; i < 100'000; ++i) {
            chain.next(label);
        }
    }
    for (int i = 0; i < 100'000; ++i) {
        script.push("b").pop();
    }
    const auto spans = spans_of(script.stop());
    EXPECT_EQ(spans.size(), 200'000U);
    EXPECT_GT(spans.back().end_ns, 0);
    EXPECT_TRUE(std::ranges::all_of(spans, [](const Span& s) { return s.start_ns == s.end_ns; }));
}

TEST(OutOfMemory, RecordedAndDroppedAddUpToWhatWasTried) {
    Scripted script;
    Scripted::ration(1);
    const std::uint64_t tried = fill_up(script) + 2;
    script.push("a").push("b").mark("m").pop().pop();
    const detail::RecordedBlocks& trace = script.stop();
    EXPECT_EQ(detail::count_spans(trace).ranges + trace.progress.losses.ranges, tried);
    EXPECT_EQ(trace.progress.losses.marks, 1U);
}

TEST(OutOfMemory, NestingIsRightWhenMemoryComesBack) {
    Scripted script;
    Scripted::ration(1);
    constexpr int levels = 100;  // More than the end of a block is kept for.
    script.push("root");
    for (int i = 0; i < levels; ++i) {
        script.push(i == 0 ? "loses its end" : "level");
    }
    fill_up(script);
    for (int i = 0; i < levels; ++i) {
        script.pop();
    }
    script.push("dropped");
    Scripted::ration(1);
    script.push("dropped with its parent").pop().pop();
    script.push("recorded").pop().pop();
    const std::string text = outline(script.stop());
    EXPECT_TRUE(text.starts_with("root .loses its end? ..level? ")) << text.substr(0, 50);
    EXPECT_NE(text.find(".level ."), std::string::npos);
    EXPECT_TRUE(text.ends_with(" .recorded"));
    EXPECT_EQ(text.find("dropped"), std::string::npos);
}

TEST(OutOfMemory, TheTimeOfDroppedRangesIsNotTheirParentsInMemoryOrInAFile) {
    Scripted script;
    Scripted::ration(1);
    script.push("root").at(10);
    fill_up(script);
    script.push("dropped").at(1000).pop().at(1010).pop();
    const Scratch scratch;
    const Trace trace = script.trace();
    trace.save(scratch / "t.json");
    for (const Summary& summary : {summarize(trace), summarize(load_trace(scratch / "t.json"))}) {
        EXPECT_EQ(summary.rows.at(0).name, "root");
        EXPECT_EQ(summary.rows.at(0).measured.total_ns, 1010);
        EXPECT_EQ(summary.rows.at(0).measured.self_ns, 10);
        EXPECT_EQ(summary.unrecorded_ns, 1000);
    }
}

TEST(Decode, SavingAndSummarisingEachReadEveryNameOnce) {
    static std::size_t reads = 0;
    detail::Setup setup = detail::shipped_setup({}, detail::tsc_unavailable());
    setup.decode_name = [](const detail::Word* in) noexcept {
        ++reads;
        return detail::InternedNames::decode(in);
    };
    const detail::Epoch epoch = detail::start_session(detail::shipped_channel, setup);
    {
        TARE_RANGE("root");
        const AsyncSpan span{"span"};
        for (int range = 1; range < 200'000; ++range) {
            TARE_RANGE("child");
        }
    }
    const Trace trace = detail::make_trace(detail::stop_session(detail::shipped_channel, epoch));
    const Scratch scratch;
    reads = 0;
    trace.save(scratch / "t.json");
    EXPECT_EQ(std::exchange(reads, 0), 200'000U);
    summarize(trace, {.intervals = true});
    EXPECT_EQ(reads, 200'000U);
}

TEST(Decode, RangesThatAreSavedAfterThoseInsideThemLoadInTheirPlaces) {
    Scripted script;
    script.push("empty").pop().push("outer").push("inner").push("same times").at(1).pop();
    for (int range = 0; range < 70'000; ++range) {
        script.push("child").pop();
    }
    script.pop().mark("after inner").pop().push("next").at(2).pop();
    const Scratch scratch;
    const Trace trace = script.trace();
    trace.save(scratch / "t.json");
    EXPECT_NE(read_file(scratch / "t.json").find("begin_order"), std::string::npos);
    EXPECT_TRUE(outline(load_trace(scratch / "t.json")) == outline(trace));
}

TEST(Decode, QuantilesOfManyCallsAreExact) {
    Scripted script;
    std::int64_t now = 0;
    for (std::int64_t call = 0; call < 10'000; ++call) {
        script.at(now).push("long").at(now + (call * 7919) % 10'000 + 1).pop();
        script.at(now + 20'000).push("short").at(now + 20'000 + call % 100 + 1).pop();
        now += 30'000;
    }
    const std::vector<SummaryRow> rows = summarize(script.trace()).rows;
    EXPECT_EQ(std::pair(rows.at(0).measured.p50_ns, rows.at(0).measured.p99_ns),
              std::pair(5000L, 9900L));
    EXPECT_EQ(std::pair(rows.at(1).measured.p50_ns, rows.at(1).measured.p99_ns),
              std::pair(50L, 99L));
}

TEST(OutOfMemory, AChainResumes) {
    Scripted script;
    Scripted::ration(0);
    {
        detail::BasicChain<Scripted::Recorder> chain;
        chain.next(detail::intern("a"));
        chain.next(detail::intern("b"));
        Scripted::ration(1);
        chain.next(detail::intern("c"));
    }
    const detail::RecordedBlocks& trace = script.stop();
    EXPECT_EQ(outline(trace), "c");
    EXPECT_EQ(trace.progress.losses.ranges, 2U);
}

TEST(OutOfMemory, ErrnoIsLeftAlone) {
    const Scripted script;
    Scripted::ration(0);
    const detail::Label label = detail::intern("a");
    errno = EDOM;
    Scripted::Recorder::push(label);
    EXPECT_EQ(errno, EDOM);
}

}  // namespace
}  // namespace tare::test
