// Keeping only the slow calls, and pausing, while threads record.

#include <fcntl.h>

#include <cstring>
#include <map>
#include <random>
#include <thread>

#include <fmt/format.h>

#include "profiler/analysis/slow_calls_only.hpp"
#include "profiler/control/trace_stream.hpp"
#include "profiler/decode/native/input_file.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"
#include "tests/profiler/whole_programs.hpp"

namespace tare::test {
namespace {

using detail::native::Activity;

Trace slow_calls_of(const Trace& trace, const char* name, std::int64_t least_ns) {
    return detail::make_trace(
        std::make_shared<detail::SlowCallsOnly>(trace, detail::SlowRule{name, least_ns}));
}

std::vector<std::string> sums_of(const Trace& trace, GroupBy by) {
    std::vector<std::string> rows;
    for (const SummaryRow& row : summarize(trace, {by, SortBy::name}).rows) {
        std::string& text = rows.emplace_back(row.name + ' ' + std::to_string(row.calls));
        for (const Times& times : {row.measured, row.times()}) {
            for (const std::int64_t figure :
                 {times.total_ns, times.self_ns, times.mean_ns, times.max_ns}) {
                text += ' ' + std::to_string(figure);
            }
        }
    }
    return rows;
}

TEST(SlowCalls, EachIsKeptWholeWithNothingAroundIt) {
    Scripted script;
    script.push("loop").push("request").push("quick").mark("gone").at(99).pop().pop();
    script.push("request")
        .push("request")
        .at(110)
        .pop()
        .mark("kept")
        .push("wait")
        .at(199)
        .pop()
        .pop();
    script.push("other").at(900).pop().push("request").at(1000);
    const Trace slow = slow_calls_of(script.trace(), "request", 100);
    EXPECT_EQ(outline(slow), "request .request .!kept .wait request?");
    EXPECT_EQ(outline(slow_calls_of(slow, "wait", 0)), "wait");
    EXPECT_EQ(sums_of(slow_calls_of(slow, "wait", 0), GroupBy::name), sums_of(slow, GroupBy::name));
}

TEST(SlowCalls, TheTotalsGiveTheSummaryOfTheWholeTraceInEveryFormat) {
    Scripted script{{.event_ns = 3}};
    std::minstd_rand random{1};
    std::int64_t now_ns = 0;
    for (int event = 0, depth = 0; event < 5000; ++event) {
        script.at(now_ns += 5 + static_cast<std::int64_t>(random() % 100));
        const bool begins = depth == 0 || (depth < 6 && random() % 2 == 0);
        begins ? script.push(std::array{"a", "b", "c"}.at(random() % 3)) : script.pop();
        depth += begins ? 1 : -1;
    }
    const Trace whole = script.trace();
    const Scratch scratch;
    for (const char* const file : {"t.tare", "t.json"}) {
        slow_calls_of(whole, "b", 1000).save(scratch / file);
        for (const GroupBy by : {GroupBy::name, GroupBy::tree}) {
            EXPECT_EQ(sums_of(load_trace(scratch / file), by), sums_of(whole, by)) << file;
        }
    }
}

TEST(SlowCalls, RecursionBeyondTheLimitOnPathsStillCountsEachCallAndItsTimeOnce) {
    Scripted script;
    constexpr std::int64_t deepest = 3 * detail::CallTallier::most_paths;
    for (std::int64_t step = 0; step < 2 * deepest; ++step) {
        step < deepest ? script.at(step).push(step % 2 == 0 ? "even" : "odd")
                       : script.at(step).pop();
    }
    const Trace whole = script.trace();
    EXPECT_EQ(sums_of(slow_calls_of(whole, "none", 0), GroupBy::name),
              sums_of(whole, GroupBy::name));
}

using KilledKeeper = WholePrograms;

TEST_F(KilledKeeper, HasCountedEveryCallOfEveryThreadWhereverItWasKilled) {
    // The first rule holds each thread's events back, and the second passes them on as they come.
    for (const std::string rule : {"open:1h", "open:0", "span:0"}) {
        for (const std::string ranges : {"100", "33333", "150001"}) {
            static_cast<void>(run(
                fmt::format(R"(rm -f t.*; TARE_TRACE=t.tare TARE_KEEP_SLOW={} "$streaming" 3 {} 9)",
                            rule, ranges)));
            const std::string bytes = read_file(scratch / "counts");
            std::map<std::string, std::uint64_t> calls;
            load_trace(scratch / "t.tare").save(scratch / "t.saved.tare");
            const Summary summary =
                summarize(load_trace(scratch / "t.saved.tare"), {GroupBy::thread});
            for (const SummaryRow& row : summary.rows) {
                const bool is_counted = row.name == "literal" || row.name == "dynamic" ||
                                        row.name == "kernel" || row.name == "span" ||
                                        row.name.starts_with("xx");
                calls[row.thread.substr(0, 1)] += is_counted ? row.calls : 0;
            }
            for (std::size_t thread = 0; thread < 3; ++thread) {
                std::uint64_t ended = 0;
                std::memcpy(&ended, &bytes[8 * thread], 8);
                // One more may have been open, or not been counted by the program yet.
                EXPECT_THAT(calls[std::to_string(thread)] - ended,
                            testing::Le(thread == 0 ? 0U : 1U))
                    << rule << ' ' << ranges;
            }
            EXPECT_THAT(summary.warnings,
                        testing::Each(testing::Not(testing::HasSubstr("damaged"))));
            EXPECT_GE(summary.counters.at(0).values, 1U);
        }
    }
}

/// Records this process into a file.
class OwnStream : public testing::Test {
protected:
    detail::TraceStream& start(std::optional<detail::SlowRule> rule, const Options& options = {}) {
        return detail::TraceStream::start(
            detail::shipped_channel, &detail::Shipped::State::cursor, detail::stream_setup(options),
            {.name = [path = path] { return detail::NameRequest{path}; },
             .readiness = detail::Readiness::file_and_threads,
             .keep_slow = std::move(rule)});
    }

    void switch_to(Activity wanted) const {
        const detail::InputFile file{detail::Descriptor{open(path.c_str(), O_RDWR | O_CLOEXEC)}};
        constexpr off_t offset =
            detail::native::live_header_offset + offsetof(detail::native::LiveHeader, remote);
        ASSERT_EQ(pwrite(file.descriptor(), &wanted, sizeof(wanted), offset), sizeof(wanted));
        for (detail::native::RemoteSwitch remote;
             file.read_object(offset, remote) && remote.actual != wanted;) {
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
        }
    }

    Scratch scratch;
    std::string path = scratch / "t.tare";
};

TEST_F(OwnStream, AThreadAndANameForEachRequestTakeBoundedRoomAndLoseNoCall) {
    detail::TraceStream& stream = start(detail::SlowRule{"request", std::int64_t{1} << 60});
    constexpr int threads = 1200;
    constexpr int names = 120'000;
    const AsyncSpan across_all{"across all"};
    for (int thread = 0; thread < threads; ++thread) {
        std::jthread{[] { TARE_RANGE("request"); }}.join();
    }
    for (int name = 0; name < names; ++name) {
        TARE_RANGE("request");
        TARE_RANGE_DYNAMIC("item " + std::to_string(name));
    }
    stream.finish();
    const Summary summary = summarize(load_trace(path), {.sort_by = SortBy::calls});
    EXPECT_EQ(summary.rows.at(0).name, "request");
    EXPECT_EQ(summary.rows.at(0).calls, threads + names);
    EXPECT_EQ(summary.total.calls, threads + 2 * names + 1);
    EXPECT_LT(summary.rows.size(), 3 * detail::CallTallier::most_paths);
    EXPECT_LT(summary.threads.size(), threads / 2);
}

TEST_F(OwnStream, BusyThreadsKeepTheirNestingThroughPausesAndNoRangeSpansOne) {
    for (const Mode& mode : {Mode{}, sampling_mode()}) {
        detail::TraceStream& stream = start(std::nullopt, {.mode = mode});
        std::atomic<int> rounds{0};
        const auto work = [&, inner = Name{"inner"}](const std::stop_token& stop) {
            for (; !stop.stop_requested(); ++rounds) {
                TARE_RANGE("outer");
                push(inner);
                std::this_thread::sleep_for(std::chrono::microseconds{20});
                pop();
            }
        };
        {
            const std::array threads{std::jthread{work}, std::jthread{work}};
            for (int turn = 0; turn < 6; ++turn) {
                for (const int enough = rounds + 20; rounds < enough;) {
                    std::this_thread::yield();
                }
                switch_to(turn % 2 == 0 ? Activity::paused : Activity::recording);
            }
        }
        stream.finish();
        const Trace trace = load_trace(path);
        const detail::Pauses& pauses = detail::source_of(trace).facts().pauses;
        EXPECT_EQ(pauses.size(), 3U);
        for (const Span& span : spans_of(trace)) {
            // An inner range whose outer one began during a pause has none around it.
            EXPECT_LE(span.depth, span.name == "inner" ? 1U : 0U);
            for (const detail::Pause& pause : mode == nullptr ? pauses : detail::Pauses{}) {
                EXPECT_FALSE(span.start_ns < pause.from_ns && span.end_ns > pause.to_ns);
            }
        }
        EXPECT_GT(summarize(trace).total.calls, 3 * 20U);
        std::filesystem::remove(path);
    }
}

}  // namespace
}  // namespace tare::test
