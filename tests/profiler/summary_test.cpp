#include <algorithm>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "tests/profiler/scripted.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> names_of(const Summary& summary) {
    std::vector<std::string> names;
    names.reserve(summary.rows.size());
    for (const SummaryRow& row : summary.rows) {
        names.push_back(std::string(row.depth, '.') + row.name);
    }
    return names;
}

/// a [0, 1000] holds b [100, 400], which holds c [150, 250]; a also holds c [500, 520].
Trace small_tree() {
    Scripted script;
    script.push("a").at(100).push("b").at(150).push("c").mark("no row").at(250).pop().at(400).pop();
    return script.at(500).push("c").at(520).pop().at(1000).pop().trace();
}

TEST(Summary, SelfTimeExcludesChildrenAndSumsToTheRoot) {
    const Summary summary = summarize(small_tree());
    ASSERT_THAT(names_of(summary), ElementsAre("a", "b", "c"));
    EXPECT_EQ(summary.rows[0].measured.self_ns, 680);
    EXPECT_EQ(summary.rows[1].measured.self_ns, 200);
    EXPECT_EQ(summary.rows[1].measured.total_ns, 300);
    EXPECT_EQ(summary.rows[2].measured.mean_ns, 60);
    EXPECT_EQ(summary.total.calls, 4U);
    EXPECT_EQ(summary.total.measured.self_ns, 1000);
    EXPECT_FALSE(summary.rows[0].corrected);
}

TEST(Summary, ALimitKeepsTheFirstRowsAndTheTotalOfAll) {
    const Summary flat = summarize(small_tree(), {.most_rows = 2});
    EXPECT_THAT(names_of(flat), ElementsAre("a", "b"));
    EXPECT_EQ(flat.rows_left_out, 1U);
    EXPECT_EQ(flat.total.measured.self_ns, 1000);
    EXPECT_THAT(names_of(summarize(small_tree(), {.group_by = GroupBy::tree, .most_rows = 3})),
                ElementsAre("a", ".b", "..c"));
}

TEST(Summary, RowsOfOneAndOfTwoCallsHaveQuantilesToo) {
    const Summary summary = summarize(small_tree());
    EXPECT_EQ(summary.rows.at(1).measured.p50_ns, 300);
    EXPECT_EQ(summary.rows.at(2).measured.p50_ns, 20);
    EXPECT_EQ(summary.rows.at(2).measured.p99_ns, 100);
}

TEST(FoldedStacks, AreCutAndMarkedPastADepthAndLoseNoTime) {
    constexpr std::int64_t depth = 100'000;
    Scripted script;
    for (std::int64_t level = 0; level < depth; ++level) {
        script.at(level).push("f");
    }
    for (std::int64_t level = 0; level < depth; ++level) {
        script.at(depth).pop();
    }
    const Scratch scratch;
    script.push("g").at(depth + 7).pop().trace().save(scratch / "t.folded");
    const std::string text = read_file(scratch / "t.folded");
    EXPECT_EQ(std::ranges::count(text, '\n'), 1024 + 2);
    EXPECT_TRUE(text.ends_with(";f;(deeper frames) 98976\ng 7\n"));
}

TEST(Summary, QuantilesAreByNearestRank) {
    Scripted script;
    for (std::int64_t length = 200; length > 0; --length) {
        script.at(1000 * (200 - length)).push("a").at(1000 * (200 - length) + length).pop();
    }
    const Times times = summarize(script.trace()).rows.at(0).measured;
    EXPECT_EQ((std::array{times.p50_ns, times.p99_ns, times.max_ns}),
              (std::array<std::int64_t, 3>{100, 198, 200}));
}

TEST(Summary, SortsByAnyColumnAndKeepsATreeTogether) {
    const Trace trace = small_tree();
    EXPECT_THAT(names_of(summarize(trace, {.sort_by = SortBy::calls})), ElementsAre("c", "a", "b"));
    EXPECT_THAT(names_of(summarize(trace, {GroupBy::tree, SortBy::total})),
                ElementsAre("a", ".b", "..c", ".c"));
}

TEST(Summary, EachColumnPutsItsOwnRowFirst) {
    Scripted script;
    std::int64_t now = 0;
    const auto add = [&](const char* name, int calls, std::int64_t length) {
        for (; calls > 0; --calls) {
            script.at(now).push(name);
            script.at(now += length).pop();
        }
    };
    add("max", 99, 1);
    add("max", 1, 500);
    add("p99", 3, 1);
    add("p99", 1, 400);
    add("mean", 1, 1);
    add("mean", 1, 390);
    add("p50", 1, 150);
    add("self", 20, 50);
    for (int i = 0; i < 30; ++i) {
        script.at(now).push("total");
        add("inside", 1, 25);
        script.at(now += 25).pop();
    }
    const Trace trace = script.trace();
    for (const auto& [column, first] : {std::pair{SortBy::total, "total"},
                                        {SortBy::self, "self"},
                                        {SortBy::mean, "mean"},
                                        {SortBy::p50, "p50"},
                                        {SortBy::p99, "p99"},
                                        {SortBy::max, "max"}}) {
        EXPECT_EQ(summarize(trace, {.sort_by = column}).rows.at(0).name, first);
    }
}

TEST(Summary, GroupsByThread) {
    Recording recording;
    for (const char* name : {"left", "right"}) {
        std::thread{[&] {
            set_thread_name(name);
            TARE_RANGE("work");
        }}.join();
    }
    const Trace trace = recording.stop();
    EXPECT_EQ(summarize(trace).rows.at(0).calls, 2U);
    EXPECT_GT(summarize(trace).range_cost_ns, 0);
    const Summary summary = summarize(trace, {GroupBy::thread, SortBy::name});
    EXPECT_THAT(summary.rows.at(0).thread, testing::StartsWith("left #"));
    EXPECT_THAT(summary.rows.at(1).thread, testing::StartsWith("right #"));
}

TEST(Summary, TimeInsideSeveralCallsOfOneNameCountsOnce) {
    Scripted script;
    for (int depth = 0; depth < 10; ++depth) {
        script.at(depth).push("walk").push("visit");
    }
    for (int depth = 10; depth > 0; --depth) {
        script.at(301 - depth).pop().pop();
    }
    const Trace trace = script.at(400).push("walk").at(450).pop().trace();
    for (const GroupBy by : {GroupBy::name, GroupBy::shape, GroupBy::thread, GroupBy::rank}) {
        const Summary summary = summarize(trace, {by, SortBy::name});
        EXPECT_EQ(summary.rows.at(0).measured.total_ns, 300);
        EXPECT_EQ(summary.rows.at(1).measured.total_ns, 350);
        // The ten calls take 300, 298 and so on down to 282.
        EXPECT_EQ(summary.rows.at(0).measured.mean_ns, 291);
    }
}

TEST(Summary, RecursionCountsOnceInEachShapesRow) {
    const Scratch scratch;
    const Trace trace = load_trace(scratch.write("t.json", R"([
        {"ph":"X","name":"f","ts":0,"dur":100,"args":{"Input Dims":[[1]]}},
        {"ph":"X","name":"f","ts":10,"dur":50,"args":{"Input Dims":[[2]]}},
        {"ph":"X","name":"f","ts":20,"dur":30,"args":{"Input Dims":[[1]]}},
        {"ph":"X","name":"f","ts":25,"dur":5,"args":{"Input Dims":[[2]]}},
        {"ph":"X","name":"f","ts":70,"dur":10,"args":{"Input Dims":[[2]]}}])"));
    const Summary summary = summarize(trace, {GroupBy::shape, SortBy::total});
    EXPECT_EQ(summary.rows.at(0).measured.total_ns, 100'000);
    EXPECT_EQ(summary.rows.at(1).measured.total_ns, 60'000);
}

TEST(Summary, GivesTheRunsLengthAndEachThreadsTimeOutsideAllRanges) {
    Scripted script;
    script.at(100).push("a").push("b").at(350).pop().pop().at(500).push("a").at(600).pop();
    const Summary summary = summarize(script.at(770).trace());
    EXPECT_EQ(summary.duration_ns, 770);
    ASSERT_EQ(summary.threads.size(), 1U);
    EXPECT_EQ(summary.threads[0].in_ranges_ns, 350);
    EXPECT_EQ(summary.threads[0].outside_ns, 420);
}

TEST(Summary, DemanglesCppNamesOnly) {
    Scripted script;
    for (const char* name : {"_ZN2at3addEi", "N5torch11MulBackwardE", "t", "i", "_Zebra", "NONE"}) {
        script.push(name).pop();
    }
    EXPECT_THAT(names_of(summarize(script.trace(), {.sort_by = SortBy::name})),
                ElementsAre("NONE", "_Zebra", "at::add(int)", "i", "t", "torch::MulBackward"));
}

TEST(Summary, TenThousandLevelsSurviveASaveAndLoad) {
    Scripted script;
    for (int i = 0; i < 10'000; ++i) {
        script.at(i / 2).push("level");
    }
    const Scratch scratch;
    script.at(9000).trace().save(scratch / "t.json");
    const Summary summary = summarize(load_trace(scratch / "t.json"), {GroupBy::tree});
    ASSERT_EQ(summary.rows.size(), 10'000U);
    EXPECT_EQ(summary.rows.back().depth, 9'999U);
    EXPECT_EQ(summary.total.measured.self_ns, 9000);
}

TEST(Folded, HasALineOfSelfTimeForEachStack) {
    const Scratch scratch;
    small_tree().save(scratch / "t.folded");
    EXPECT_EQ(read_file(scratch / "t.folded"), "a 680\na;b 200\na;b;c 100\na;c 20\n");
    Scripted{}.push("x;y\nz").at(5).pop().trace().save(scratch / "t.folded");
    EXPECT_EQ(read_file(scratch / "t.folded"), "x:y z 5\n");
}

}  // namespace
}  // namespace tare::test
