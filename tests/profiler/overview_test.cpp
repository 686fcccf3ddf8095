// What a report draws: call paths, lanes, latencies, and slow calls with their timelines.

#include "profiler/analysis/overview/overview.hpp"

#include <map>
#include <numeric>

#include <gmock/gmock.h>

#include "profiler/analysis/overview/flame_graph.hpp"
#include "profiler/analysis/slow_calls_only.hpp"
#include "profiler/model/path_times.hpp"
#include "tests/profiler/scripted.hpp"

namespace tare::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

/// Self times, by stacks such as "a;b".
std::map<std::string, std::int64_t> stacks_of(const detail::PathTree& tree,
                                              const std::vector<std::int64_t>& times) {
    std::vector<std::string> stacks{""};
    std::map<std::string, std::int64_t> by_stack;
    for (std::size_t index = 1; index < times.size(); ++index) {
        const detail::CallPath& path = tree.paths()[index];
        stacks.push_back(stacks[path.parent] + (path.parent != 0 ? ";" : "") +
                         std::string{tree.names()[path.name]});
        by_stack[stacks.back()] += times[index];
    }
    return by_stack;
}

std::map<std::string, std::int64_t> stacks_within(const Trace& trace,
                                                  const detail::PathLimits& limits) {
    detail::PathTree tree{limits};
    detail::source_of(trace).visit(tree);
    return stacks_of(tree, self_times(tree.paths(), std::nullopt));
}

/// Each name inside the one before, with 10 ns of its own.
Trace chain_of(std::string_view names) {
    Scripted script;
    std::int64_t now_ns = 0;
    for (const char& name : names) {
        script.at(std::exchange(now_ns, now_ns + 10)).push({&name, 1});
    }
    for (std::size_t open = names.size(); open > 0; --open) {
        script.at(now_ns).pop();
    }
    return script.trace();
}

TEST(PathTree, PastItsDepthACallKeepsItsNameAndHasItsChildrenBesideIt) {
    EXPECT_THAT(stacks_within(chain_of("abababcd"), {.recursion_depth = 2}),
                ElementsAre(Pair("a", 10), Pair("a;b", 10), Pair("a;b;a", 20), Pair("a;b;b", 20),
                            Pair("a;b;c", 10), Pair("a;b;c;d", 10)));
    EXPECT_THAT(stacks_within(chain_of("abcd"), {.recursion_depth = 1, .depth = 2}),
                ElementsAre(Pair("a", 10), Pair("a;b", 10), Pair("a;b;c", 10), Pair("a;b;d", 10)));
}

TEST(PathTree, WithTooManyPathsItLosesNoTimeAndStillFindsOneThatBecomesHotLate) {
    Scripted script;
    script.push("main");
    for (int call = 0; call < 5000; ++call) {
        script.at(10 * call)
            .push("once" + std::to_string(call))
            .push("leaf")
            .at(10 * call + 10)
            .pop()
            .pop();
    }
    script.push("late").push("hot").at(90'000).pop().pop().pop();
    const auto stacks = stacks_within(script.trace(), {.paths = 100});
    EXPECT_LE(stacks.size(), 100U);
    EXPECT_THAT(stacks, Contains(Pair("main;late;hot", 40'000)));
    EXPECT_EQ(std::transform_reduce(stacks.begin(), stacks.end(), std::int64_t{0}, std::plus{},
                                    [](const auto& stack) { return stack.second; }),
              90'000);
}

TEST(PathTree, ANamesPathsAddUpToItsRowWhereOneIsShorterThanItsOverhead) {
    // Each call of `f` has 25 ns of overhead, and they were read as 5, 105 and 65 ns.
    Scripted script{{.event_ns = 25}};
    script.push("f").at(5).pop();
    script.at(100).push("a").at(200).push("f").at(305).pop().at(400).pop();
    script.at(500).push("b").at(600).push("f").at(665).pop().at(700).pop();
    detail::PathTree tree;
    const detail::TraceFacts facts = detail::source_of(script.trace()).visit(tree);
    const auto stacks = stacks_of(tree, self_times_as_by_name(tree.paths(), facts.calibration));
    EXPECT_THAT((std::array{stacks.at("f"), stacks.at("a;f"), stacks.at("b;f")}),
                ElementsAre(0, 67, 33));
}

struct Seen {
    Trace trace;
    detail::Survey survey = detail::survey_of(detail::source_of(trace), {.most_rows = 30});
    detail::Overview overview = detail::overview_of(detail::source_of(trace), survey);

    [[nodiscard]] std::string text_of(detail::NameId name) const {
        return std::string{survey.tree->names()[name]};
    }
    [[nodiscard]] const detail::NameOverview& calls_of(std::string_view text) const {
        const auto found = std::ranges::find(overview.names, text,
                                             [&](const auto& each) { return text_of(each.name); });
        return found != overview.names.end() ? *found : throw std::out_of_range{std::string{text}};
    }
};

/// A thousand requests of two steps, one every 100 µs. Their lengths vary, and number 700 takes 90
/// µs.
Trace requests() {
    Scripted script;
    for (std::int64_t request = 0; request < 1000; ++request) {
        const std::int64_t start_ns = 100'000 * request;
        const std::int64_t length_ns = request == 700 ? 90'000 : 12'000 + request * 37 % 1000;
        script.at(start_ns).push("request").push("parse").at(start_ns + 2000).pop();
        script.push("reply").at(start_ns + length_ns).pop().pop();
    }
    return script.at(100'000'000).trace();
}

TEST(Overview, TheSlowestCallsAreThoseOfTareSlowest) {
    const Trace whole = requests();
    for (const Trace& trace : {whole, detail::make_trace(std::make_shared<detail::SlowCallsOnly>(
                                          whole, detail::SlowRule{"request", 12'990}))}) {
        const auto figures = [](const detail::Slowest& slowest) {
            std::vector<std::int64_t> all{static_cast<std::int64_t>(slowest.call_count),
                                          slowest.total_ns};
            for (const detail::SlowCall& call : slowest.calls) {
                all.insert(all.end(), {call.start_ns, call.duration_ns, call.self_ns,
                                       call.children.at(0).total_ns});
            }
            return all;
        };
        EXPECT_EQ(figures(Seen{trace}.calls_of("request").slowest),
                  figures(detail::find_slowest(detail::source_of(trace),
                                               {.name = "request", .limit = 5})));
    }
}

TEST(Overview, ASpikeIsInItsColumnAndItsTimelineHasEachCall) {
    const Seen seen{requests()};
    const detail::NameOverview& request = seen.calls_of("request");
    const detail::Histogram& column =
        request.latency.columns().at(request.latency.axis().column_at(70'000'000));
    EXPECT_EQ(column.max_ns, 90'000);
    EXPECT_NEAR(static_cast<double>(column.percentile(50)), 12'500, 1000);
    EXPECT_EQ(request.latency.whole().calls, 1000U);

    std::vector<std::tuple<std::string, std::int64_t, std::int64_t>> blocks;
    for (const auto& row : request.timelines.at(0).rows()) {
        for (const auto& block : row) {
            blocks.emplace_back(seen.text_of(block.name), block.start_ns - 70'000'000,
                                block.in_calls_ns);
        }
    }
    EXPECT_THAT(blocks, ElementsAre(std::tuple{"request", 0, 90'000}, std::tuple{"parse", 0, 2000},
                                    std::tuple{"reply", 2000, 88'000}));
}

TEST(Overview, ALaneHasAllOfEachNamesSelfTime) {
    const Seen seen{requests()};
    std::map<std::string, std::int64_t> times;
    for (const detail::Lane::Column& column : seen.overview.lanes.at(0).columns) {
        for (const auto& [name, self_ns] : column.parts) {
            times[seen.text_of(name)] += self_ns;
        }
    }
    EXPECT_THAT(times,
                ElementsAre(Pair("parse", 2'000'000), Pair("reply", 10'499'500 - 10'900 + 88'000)));
}

TEST(Overview, ItsRowsHaveTheSummarysQuantilesToThreeDigits) {
    const Seen seen{requests()};
    const SummaryRow& reply = seen.survey.summary.rows.at(0);
    EXPECT_EQ(reply.measured.p50_ns / 50, summarize(seen.trace).rows.at(0).measured.p50_ns / 50);
    EXPECT_EQ(reply.measured.p99_ns / 50, 10'990 / 50);
}

TEST(Overview, ALongCallsTimelineJoinsShortCallsButCountsThemAndKeepsALongOne) {
    Scripted script;
    script.push("main");
    std::int64_t now_ns = 0;
    for (int call = 0; call < 20'000; ++call) {
        const bool is_long = call == 15'000;
        script.at(now_ns += 5).push(is_long ? "long" : "short").push("leaf");
        script.at(now_ns += is_long ? 50'000 : 10).pop().pop();
    }
    const Seen seen{script.pop().trace()};
    const detail::CallTimeline& timeline = seen.calls_of("main").timelines.at(0);
    EXPECT_LE(timeline.blocks(), detail::CallTimeline::most_blocks);
    for (const std::size_t row : {1U, 2U}) {
        std::uint64_t calls = 0;
        std::int64_t in_calls_ns = 0;
        for (const auto& block : timeline.rows().at(row)) {
            calls += block.calls;
            in_calls_ns += block.in_calls_ns;
            EXPECT_TRUE(block.longest_ns == 10 || block.calls == 1);
        }
        EXPECT_EQ(calls, 20'000U);
        EXPECT_EQ(in_calls_ns, 19'999 * 10 + 50'000);
    }
}

TEST(Overview, ACallOfNoLengthIsNotTakenForTheSlowOneThatBeginsWithIt) {
    Scripted script;
    for (std::int64_t call = 0; call < 6; ++call) {
        script.at(1000 * call).push("f").pop().push("f").at(1000 * call + 100 + call).pop();
    }
    const Seen seen{script.trace()};
    std::vector<std::int64_t> lengths;
    std::ranges::transform(seen.calls_of("f").slowest.calls, std::back_inserter(lengths),
                           &detail::SlowCall::duration_ns);
    EXPECT_THAT(lengths, ElementsAre(105, 104, 103, 102, 101));
}

TEST(Overview, ANameWithLittleTimeIsImportantForItsSpike) {
    Scripted script;
    std::int64_t now_ns = 0;
    for (int name = 0; name < 100; ++name) {
        // These vary by more than the spike is long, but not tenfold.
        for (const int length_ns : {10'000, 10'000, 10'000, 10'000, 20'000}) {
            script.push("steady" + std::to_string(name)).at(now_ns += length_ns).pop();
        }
    }
    for (int call = 0; call < 100; ++call) {
        script.push("spiky").at(now_ns += call == 50 ? 2000 : 10).pop();
    }
    const Seen seen{script.trace()};
    EXPECT_LE(seen.overview.names.size(), detail::Overview::most_names);
    EXPECT_EQ(seen.calls_of("spiky").slowest.calls.at(0).duration_ns, 2000);
}

TEST(FlameGraph, FramesThatDoNotFitBecomeOneUnderTheirParent) {
    Scripted script;
    script.push("main").push("wide").at(100).pop().push("a").at(110).pop().push("b").at(115).pop();
    const Seen seen{script.at(120).pop().trace()};
    for (const std::size_t most_paths : {2U, 100U}) {
        detail::FlameGraph flame;
        flame.add(seen.survey, 0, 1, most_paths);
        std::vector<std::tuple<std::string, std::uint32_t, double>> frames;
        for (const detail::Frame& frame : flame.take_widest(3)) {
            frames.emplace_back(frame.name != 0 ? flame.names()[frame.name] : "", frame.parent,
                                frame.sides[0].total_ns);
        }
        EXPECT_THAT(frames,
                    ElementsAre(std::tuple{"", 0, 120}, std::tuple{"main", 0, 120},
                                std::tuple{"wide", 1, 100}, std::tuple{"(smaller calls)", 1, 15}));
    }
}

}  // namespace
}  // namespace tare::test
