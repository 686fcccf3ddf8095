// Taking tare's own cost off the times.

#include <map>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/cut.hpp"
#include "profiler/analysis/merge.hpp"
#include "profiler/analysis/slowest.hpp"
#include "profiler/decode/interruptions.hpp"
#include "profiler/record/events.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using detail::Kind;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

std::map<std::string, std::int64_t> best_self_times(const Trace& trace) {
    std::map<std::string, std::int64_t> times;
    for (const SummaryRow& row : summarize(trace).rows) {
        times[row.name] = row.times().self_ns;
    }
    return times;
}

/// With events of 25 ns. The parent works for 100 ns, and each of its three children for 40.
Trace parent_of_three() {
    Scripted script{{.event_ns = 25}};
    script.push("parent");
    for (int child = 0; child < 3; ++child) {
        script.at(125 + 90 * child).push("child").at(190 + 90 * child).pop();
    }
    return script.at(395).pop().trace();
}

TEST(Correction, EachIntervalLosesTheCostOfOneEventAndTheClocksTimesStay) {
    const Summary summary = summarize(parent_of_three());
    ASSERT_EQ(summary.rows.size(), 2U);
    // By the clock, the parent would come first.
    const SummaryRow& child = summary.rows[0];
    const SummaryRow& parent = summary.rows[1];
    EXPECT_EQ(child.times().self_ns, 120);
    EXPECT_THAT((std::array{child.times().mean_ns, child.times().p50_ns, child.times().max_ns}),
                testing::Each(40));
    EXPECT_EQ(parent.times().self_ns, 100);
    EXPECT_EQ(parent.times().total_ns, 220);
    EXPECT_EQ(parent.measured.self_ns, 200);
    EXPECT_EQ(summary.total.times().total_ns, 220);
    EXPECT_EQ(summary.range_cost_ns, 50);

    const Summary raw = summarize(parent_of_three(), {.raw = true});
    EXPECT_EQ(raw.rows.at(0).name, "parent");
    EXPECT_FALSE(raw.rows.at(0).corrected);
}

TEST(Correction, ItOutlastsEveryFormatAndAMergeWhileTheTimelineStaysAsItWasRead) {
    const Scratch scratch;
    const Trace trace = parent_of_three();
    trace.save(scratch / "t.tare");
    load_trace(scratch / "t.tare").save(scratch / "t.json");
    load_trace(scratch / "t.json").save(scratch / "again.tare");
    for (const char* name : {"t.tare", "t.json", "again.tare"}) {
        EXPECT_THAT(best_self_times(load_trace(scratch / name)),
                    ElementsAre(Pair("child", 120), Pair("parent", 100)));
    }
    EXPECT_THAT(read_file(scratch / "t.json"), HasSubstr(R"("ts":0.125,"dur":0.065,)"));
    EXPECT_THAT(best_self_times(detail::merge({{"a", trace}, {"b", trace}}).trace),
                ElementsAre(Pair("child", 240), Pair("parent", 200)));
    trace.save(scratch / "t.folded");
    EXPECT_EQ(read_file(scratch / "t.folded"), "parent 100\nparent;child 120\n");
}

TEST(Correction, ARangeThatLosesItsChildrenToACutIsNotChargedForTheirEvents) {
    const Trace cut = detail::make_trace(
        std::make_shared<detail::CutTrace>(parent_of_three(), detail::Cut{.least_ns = 100}));
    EXPECT_THAT(best_self_times(cut), ElementsAre(Pair("parent", 220)));
}

TEST(Correction, TheSlowestCallIsTheOneWithTheMostWorkAndNotTheMostEvents) {
    Scripted script{{.event_ns = 25}};
    script.push("f").at(25).push("g").at(50).pop().at(100).pop();
    const Trace trace = script.at(200).push("f").at(290).pop().trace();
    const detail::SlowCall call = detail::find_slowest(detail::source_of(trace), {"f"}).calls.at(0);
    EXPECT_EQ(call.start_ns, 200);
    EXPECT_EQ(call.duration_ns, 65);
    EXPECT_EQ(call.measured_ns, 90);
    EXPECT_EQ(detail::find_slowest(detail::source_of(trace), {.name = "f", .raw = true})
                  .calls.at(0)
                  .duration_ns,
              100);
}

TEST(Correction, EveryKindOfEventIsCharged) {
    Scripted script{{.event_ns = 20, .word_ns = 1}};
    const auto next = [&](std::int64_t at_ns, const char* name) -> Scripted& {
        return script.at(at_ns).emit<Kind::next, detail::InternedNames>(detail::intern(name).id);
    };
    script.push("chained");
    next(1000, "mark").mark("m");
    next(2000, "counter").emit<Kind::counter, detail::CounterPayload>({detail::intern("c").id, 1});
    next(3000, "link").emit<Kind::forward, detail::LinkPayload>({});
    next(4000, "async").emit<Kind::async_end, detail::AsyncPayload<false>>({1, {}});
    script.at(5000).pop().emit<Kind::begin_text, detail::InlineCopyNames>("a text of twenty bytes");
    // Each has its own interval, the events inside it, and their words beyond a name.
    EXPECT_THAT(
        best_self_times(script.at(6000).pop().trace()),
        ElementsAre(Pair("a text of twenty bytes", 1000 - 20 - 6), Pair("async", 1000 - 40 - 1),
                    Pair("chained", 1000 - 20), Pair("counter", 1000 - 40 - 2),
                    Pair("link", 1000 - 20 - 4), Pair("mark", 1000 - 40)));
}

TEST(Correction, ItFollowsTheMachinesSpeedAndTakesTheColdPathsOwnTimeOff) {
    constexpr int ranges = 100'000;
    Scripted script{{.event_ns = 20}};
    Scripted::source().refill_ns = 300'000;
    script.push("parent");
    detail::Ticks event_ns = 20;
    for (int range = 0; range < ranges; ++range) {
        // The machine slows down, and the next block's calibration is the first to know.
        Scripted::costs.event_ns = range < ranges / 2 ? 20 : 30;
        for (const bool begins : {true, false}) {
            const detail::Ticks before = ScriptedClock::time += event_ns + (begins ? 5 : 100);
            begins ? script.push("child") : script.pop();
            event_ns = ScriptedClock::time != before ? Scripted::costs.event_ns : event_ns;
        }
    }
    ASSERT_EQ(event_ns, 30U);
    ScriptedClock::time += event_ns;
    const Trace trace = script.pop().trace();
    const Scratch scratch;
    trace.save(scratch / "t.tare");  // That walks it in batches.
    for (const Trace& each : {trace, load_trace(scratch / "t.tare")}) {
        EXPECT_THAT(best_self_times(each),
                    ElementsAre(Pair("child", 100 * ranges), Pair("parent", 5 * ranges)));
    }
}

TEST(Correction, SingleCallsMayGoBelowZeroSoThatTheirSumIsRight) {
    Scripted script{{.event_ns = 25}};
    script.push("tiny").at(20).pop().at(100).push("tiny").at(140).pop();
    script.at(200).push("none").at(220).pop().at(300).push("long").at(1000).pop();
    const Summary summary = summarize(script.trace(), {.sort_by = SortBy::name});
    EXPECT_THAT(summary.rows,
                ElementsAre(testing::Property(&SummaryRow::is_within_uncertainty, false),
                            testing::Property(&SummaryRow::is_within_uncertainty, true),
                            testing::Property(&SummaryRow::is_within_uncertainty, true)));
    EXPECT_EQ(summary.rows.at(1).times().total_ns, 0);
    EXPECT_EQ(summary.rows.at(2).times().total_ns, 10);
}

/// With events of 25 ns. Each of a request's ten steps is charged 5 ns more than it took, the
/// request has no time of its own, and its reply works for 100 ns.
void overcharged_request(Scripted& script) {
    const auto after = [&](detail::Ticks time_ns) -> Scripted& {
        ScriptedClock::time += time_ns;
        return script;
    };
    after(25).push("request");
    for (int step = 0; step < 10; ++step) {
        after(25).push("step");
        after(20).pop();
    }
    after(25).push("reply");
    after(125).pop();
    after(25).pop();
    ScriptedClock::time += 25;
}

std::map<std::string, std::int64_t> best_totals(const Trace& trace, GroupBy group_by) {
    std::map<std::string, std::int64_t> times;
    for (const SummaryRow& row : summarize(trace, {group_by}).rows) {
        times[row.name] += row.times().total_ns;
    }
    return times;
}

TEST(Correction, ChildrenThatAreChargedTooMuchTakeNothingFromTheTotalsAroundThem) {
    Scripted script{{.event_ns = 25}};
    script.push("serve");
    overcharged_request(script);
    const Trace trace = script.pop().trace();
    for (const GroupBy by :
         {GroupBy::name, GroupBy::shape, GroupBy::thread, GroupBy::tree, GroupBy::rank}) {
        EXPECT_THAT(best_totals(trace, by), ElementsAre(Pair("reply", 100), Pair("request", 100),
                                                        Pair("serve", 100), Pair("step", 0)));
    }
    const Times request = summarize(trace, {.sort_by = SortBy::name}).rows.at(1).times();
    EXPECT_THAT((std::array{request.mean_ns, request.p50_ns, request.max_ns}), testing::Each(100));
    EXPECT_EQ(detail::find_slowest(detail::source_of(trace), {"request"}).calls.at(0).duration_ns,
              100);
}

TEST(Correction, ANamesWorkUnderOneCallerHidesNoExcessUnderAnother) {
    Scripted script{{.event_ns = 25}};
    overcharged_request(script);
    script.at(1000).push("other").at(1025).push("step").at(1250).pop().at(1275).pop();
    const Trace trace = script.trace();
    // By name, the steps' 200 ns of work bear the excess of 50.
    EXPECT_THAT(best_totals(trace, GroupBy::name),
                ElementsAre(Pair("other", 150), Pair("reply", 100), Pair("request", 100),
                            Pair("step", 150)));
    EXPECT_THAT(best_totals(trace, GroupBy::tree),
                ElementsAre(Pair("other", 200), Pair("reply", 100), Pair("request", 100),
                            Pair("step", 200)));
}

TEST(Correction, ARecursiveNameGetsAnExcessBackOnceInItsTotalAndForEachCallInItsMean) {
    Scripted script{{.event_ns = 25}};
    script.push("request");
    overcharged_request(script);
    const Times request =
        summarize(script.pop().trace(), {.sort_by = SortBy::name}).rows.at(1).times();
    EXPECT_EQ(request.total_ns, 100);
    EXPECT_EQ(request.mean_ns, 100);
}

TEST(Correction, InterruptionsThatFellInTaresOwnTimeAreTakenOffTheSums) {
    Scripted script{{.event_ns = 25}};
    script.push("parent");
    // Each interval holds 25 ns of work, and the machine doubles the time of all.
    for (int range = 1; range <= 10'000; ++range) {
        const detail::Ticks stall_ns = range % 1000 == 0 ? 50'000 : 0;
        ScriptedClock::time += 50 + stall_ns;
        script.push("child");
        ScriptedClock::time += 50 + stall_ns;
        script.pop();
    }
    const SummaryRow child = summarize(script.pop().trace(), {.sort_by = SortBy::name}).rows.at(0);
    EXPECT_NEAR(static_cast<double>(child.times().self_ns), 2 * 25 * 10'000, 1000);
    EXPECT_EQ(child.times().p50_ns, 25);
}

TEST(Interruptions, AProgramsOwnLongIntervalsAreNotTakenForTheMachines) {
    const auto share_with = [](std::initializer_list<int> stalls_by_kind) {
        detail::Interruptions found;
        for (detail::NameId kind = 0; int stalls : stalls_by_kind) {
            for (int interval = 0; interval < 10'000; ++interval) {
                found.add(kind, 100);
            }
            for (; stalls > 0; --stalls) {
                found.add(kind, 10'000);
            }
            ++kind;
        }
        return found.share();
    };
    EXPECT_DOUBLE_EQ(share_with({9, 11}), 0.1);
    EXPECT_DOUBLE_EQ(share_with({9, 11, 80}), 0.1);
    EXPECT_EQ(share_with({0, 80}), 0);
    EXPECT_EQ(share_with({0, 0, 80}), 0);
    EXPECT_EQ(share_with({80}), 0);
    EXPECT_EQ(share_with({900, 1000}), 0);
}

TEST(Interruptions, AreFoundInALoopOfOneNameWhateverItsId) {
    for (detail::NameId name = 1; name <= 100; ++name) {
        detail::Interruptions found;
        for (int interval = 0; interval <= 1000; ++interval) {
            const std::int64_t length_ns = interval == 0 ? 10'000 : 100;
            found.add(0, length_ns);
            found.add(name, length_ns);
        }
        EXPECT_DOUBLE_EQ(found.share(), 0.1) << name;
    }
}

TEST(Interruptions, RangesOfSomeMicrosecondsAreNotTakenForThem) {
    detail::Interruptions straddling;
    detail::Interruptions beside_clean_gaps;
    for (int call = 0; call < 100'000; ++call) {
        for (const detail::NameId kind : {1U, 2U}) {
            straddling.add(kind, 3000 + call % 3 * 1000);
            beside_clean_gaps.add(kind, call % 100 == 0 ? 50'000 : 1000);
            beside_clean_gaps.add(0, 25);
        }
    }
    EXPECT_EQ(straddling.share(), 0);
    EXPECT_EQ(beside_clean_gaps.share(), 0);
}

TEST(Correction, OnlyAnOrderedClockIsCorrectedAndTheOtherIsWarnedOf) {
    const auto record = [](std::optional<Clock> clock) {
        Recording recording{{clock}};
        {
            TARE_RANGE("empty");
        }
        return recording.stop();
    };
    for (const std::optional<Clock> clock : {std::optional<Clock>{}, {Clock::monotonic}}) {
        const Summary summary = summarize(record(clock));
        EXPECT_GT(summary.rows.at(0).self_uncertainty_ns, 0);
        EXPECT_THAT(summary.warnings, IsEmpty());
    }
    if (!detail::tsc_unavailable().empty()) {
        GTEST_SKIP() << detail::tsc_unavailable();
    }
    const Trace unordered = record(Clock::tsc);
    const auto is_warned_of = Contains(HasSubstr("short and memory-bound rows cannot be trusted"));
    EXPECT_FALSE(summarize(unordered).rows.at(0).corrected);
    EXPECT_THAT(summarize(unordered).warnings, is_warned_of);
    EXPECT_THAT(summarize(detail::merge({{"a", record({})}, {"b", unordered}}).trace).warnings,
                is_warned_of);
    EXPECT_THAT(kernel_report(unordered), HasSubstr("cannot be trusted"));
}

TEST(Correction, ATraceOfAnEarlierReleaseIsNotCorrected) {
    const Summary summary = summarize(load_trace(fixture("trace_format_1.tare")));
    EXPECT_TRUE(summary.range_cost_ns);
    EXPECT_FALSE(summary.total.corrected);
}

}  // namespace
}  // namespace tare::test
