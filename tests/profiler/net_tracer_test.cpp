#include <sys/stat.h>

#include <map>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <tare/analysis.hpp>

#include "profiler/record/session.hpp"
#include "profiler/tracer/net_tracer_state.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using namespace std::chrono_literals;
using Numbers = std::vector<std::int64_t>;

/// The beginnings and ends, with no metadata.
json edges_of(const std::string& text) {
    json edges = json::parse(text);
    edges.erase(std::remove_if(edges.begin(), edges.end(),
                               [](const json& event) { return event["ph"] == "M"; }),
                edges.end());
    return edges;
}

class NetTracing : public testing::Test {
protected:
    /// Tracers are counted by name over the whole process, so each test has a name of its own.
    const std::string net = testing::UnitTest::GetInstance()->current_test_info()->name();
    Scratch scratch;
    NetTracerOptions options{.enabled = true, .folder = scratch / "", .trace_every_nth = 1};

    [[nodiscard]] std::string path(const std::string& suffix = "final_batch") const {
        return scratch / (net + "_id_1_iter_" + suffix + ".json");
    }
    [[nodiscard]] json edges(const std::string& suffix = "final_batch") const {
        return edges_of(read_file(path(suffix)));
    }
    [[nodiscard]] Numbers iterations_in(const std::string& suffix) const {
        Numbers iterations;
        for (const json& event : edges(suffix)) {
            if (event["ph"] == "B") {
                iterations.push_back(event["args"]["iter_id"]);
            }
        }
        return iterations;
    }
    static bool iterate(NetTracer& tracer) {
        const bool is_traced = tracer.start_iteration();
        TARE_NET_EVENT(tracer, .iteration = tracer.iteration());
        return is_traced;
    }
    /// Runs an iteration at each of these milliseconds, and returns those that were traced.
    Numbers run_at(const Numbers& times) {
        std::chrono::milliseconds now{};
        options.sampling = NetSampling::global_timeslice;
        NetTracer tracer{net, {}, options};
        detail::state_of(tracer)->sampler().wall_clock = [&now] { return now; };
        Numbers traced;
        for (const std::int64_t time : times) {
            now = std::chrono::milliseconds{time};
            if (iterate(tracer)) {
                traced.push_back(time);
            }
        }
        return traced;
    }
};

TEST_F(NetTracing, TracesEveryKthIterationAndDumpsThoseBefore) {
    options.trace_every_nth = 2;
    options.dump_every_nth = 4;
    NetTracer tracer{net, {}, options};
    for (int i = 0; i < 9; ++i) {
        EXPECT_EQ(iterate(tracer), i % 2 == 0);
    }
    tracer.finish();
    EXPECT_THAT(iterations_in("1"), ElementsAre(0, 2));
    EXPECT_THAT(iterations_in("2"), ElementsAre(4, 6));
    EXPECT_THAT(iterations_in("final_batch"), ElementsAre(8));
    EXPECT_EQ(scratch.files(), 3);
    EXPECT_LT(edges("1").back()["ts"], edges("2").front()["ts"]);
    EXPECT_FALSE(iterate(tracer));
}

TEST_F(NetTracing, ATimeSliceIsDumpedWhenItEnds) {
    options.trace_every = 100ms;
    options.trace_for = 10ms;
    EXPECT_THAT(run_at({1000, 1009, 1010, 1099, 1105, 1203}), ElementsAre(1000, 1009, 1105, 1203));
    EXPECT_THAT(iterations_in("0"), ElementsAre(0, 1));
    EXPECT_THAT(iterations_in("1"), ElementsAre(4));
    EXPECT_THAT(iterations_in("final_batch"), ElementsAre(5));
}

TEST_F(NetTracing, ASliceThatNeverEndsIsStillDumped) {
    options.trace_every = 100ms;
    options.trace_for = 500ms;
    EXPECT_EQ(run_at({0, 99, 100, 250}).size(), 4U);
    EXPECT_THAT(iterations_in("0"), ElementsAre(0, 1));
    EXPECT_THAT(iterations_in("1"), ElementsAre(2));
}

TEST_F(NetTracing, APeriodOfZeroIsNever) {
    options.trace_every_nth = options.dump_every_nth = 0;
    options.trace_every = 0ms;
    NetTracer tracer{net, {}, options};
    EXPECT_FALSE(iterate(tracer));
    EXPECT_THAT(run_at({0, 1}), IsEmpty());
    options.dump_every_nth = -1;
    EXPECT_THROW((NetTracer{net, {}, options}), std::invalid_argument);
    EXPECT_EQ(scratch.files(), 0);
}

TEST_F(NetTracing, ADumpPeriodOfZeroLeavesAllToTheFinalBatch) {
    options.dump_every_nth = 0;
    NetTracer tracer{net, {}, options};
    for (int i = 0; i < 3; ++i) {
        iterate(tracer);
    }
    tracer.finish();
    EXPECT_THAT(iterations_in("final_batch"), ElementsAre(0, 1, 2));
    EXPECT_EQ(scratch.files(), 1);
}

TEST_F(NetTracing, TheEnvironmentFillsInWhatTheOptionsLeaveOpen) {
    const std::map<const char*, std::string> settings{{"TARE_NET_NAMES", "a/b"},
                                                      {"TARE_NET_FOLDER", scratch / "%r"},
                                                      {"TARE_NET_TRACE_NTH", "2"},
                                                      {"TARE_NET_DUMP_NTH", "often"}};
    for (const auto& [name, value] : settings) {
        setenv(name, value.c_str(), 1);
    }
    testing::internal::CaptureStderr();
    NetTracer first{"a/b", {}};
    NetTracer second{"a/b", {}, {.trace_every_nth = 1}};
    NetTracer other{"c", {}};
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                HasSubstr("TARE_NET_DUMP_NTH=often is ignored"));
    for (const auto& [name, value] : settings) {
        unsetenv(name);
    }
    EXPECT_THAT((std::array{iterate(first), iterate(first), iterate(second), iterate(second),
                            iterate(other)}),
                ElementsAre(true, false, true, true, false));
    second.finish();
    EXPECT_EQ(edges_of(read_file(scratch / "0/a_b_id_2_iter_final_batch.json")).size(), 4U);
}

TEST_F(NetTracing, AnEventHasItsOperatorsFactsAndItsTextIntact) {
    const std::string odd = "\"quoted\" \\ \n 日本";
    NetTracer tracer{net, {{"FC", {odd, "w/shard:2"}, {"y"}, 1, 3}}, options};
    tracer.start_iteration();
    {
        TARE_NET_EVENT(tracer, .op = 0, .task = 4, .stream = 5, .thread = 77, .iteration = 0);
        TARE_NET_EVENT(tracer, .name = odd + '1', .category = odd + '2', .op = 9);
        TARE_NET_EVENT(tracer, .task = 1);
    }
    tracer.finish();
    json events = edges();
    ASSERT_EQ(events.size(), 6U);
    EXPECT_EQ(events[0].erase("ts") + events[5].erase("ts"), 2U);
    EXPECT_EQ(events[0], (json{{"ph", "B"},
                               {"pid", 0},
                               {"tid", 77},
                               {"name", "FC:2"},
                               {"cat", "net"},
                               {"args",
                                {{"op_id", 0},
                                 {"device_type", 1},
                                 {"device_id", 3},
                                 {"blobs", "I: " + odd + "; w/shard:2; O: y; "},
                                 {"task_id", 4},
                                 {"stream_id", 5},
                                 {"iter_id", 0}}}}));
    EXPECT_EQ(events[5], (json{{"ph", "E"}, {"pid", 0}, {"tid", 77}}));
    EXPECT_EQ(events[1]["name"], odd + '1');
    EXPECT_EQ(events[1]["cat"], odd + '2');
    EXPECT_EQ(events[1]["args"], (json{{"op_id", 9}}));
    EXPECT_EQ(events[2]["name"], "n/a");
    EXPECT_EQ(events[2]["tid"], 500'000'000 + detail::this_thread_number());
}

TEST_F(NetTracing, NothingIsEvaluatedUnlessItIsRecorded) {
    options.trace_every_nth = 2;
    NetTracer tracer{net, {}, options};
    int evaluated = 0;
    for (int i = 0; i < 2; ++i) {
        tracer.start_iteration();
        TARE_NET_EVENT_IF(false, tracer, .op = evaluated += 100);
        TARE_NET_EVENT_IF(++evaluated > 0, tracer, .op = evaluated += 10);
    }
    EXPECT_EQ(evaluated, 11);
}

TEST_F(NetTracing, GuardsNestAndACancelledOneLeavesNoHalf) {
    NetTracer tracer{net, {}, options};
    tracer.start_iteration();
    {
        const NetEventGuard outer{tracer, {.name = "outer"}};
        {
            TARE_NET_EVENT(tracer, .name = "cancelled");
            NetEventGuard::current()->cancel();
            TARE_NET_EVENT(tracer, .name = "inner");
        }
        EXPECT_EQ(NetEventGuard::current(), &outer);
    }
    EXPECT_EQ(NetEventGuard::current(), nullptr);
    tracer.finish();
    EXPECT_EQ(edges().size(), 4U);
    EXPECT_EQ(outline(load_trace(path())), "outer .inner");
}

TEST_F(NetTracing, AGuardMayOutliveADumpAndItsTracer) {
    auto tracer = std::make_unique<NetTracer>(net, std::vector<NetOperator>{}, options);
    tracer->start_iteration();
    const NetEventGuard guard{*tracer, {.name = "open"}};
    tracer.reset();
    EXPECT_EQ(outline(load_trace(path())), "open?");
}

TEST_F(NetTracing, NetsAndTheProgramsRecordingKeepApart) {
    Recording recording;
    NetTracer first{net, {}, options};
    NetTracer second{net, {}, options};
    first.start_iteration();
    second.start_iteration();
    {
        TARE_NET_EVENT(first, .name = "first");
        TARE_RANGE("range");
        TARE_NET_EVENT(second, .name = "second");
    }
    first.finish();
    second.finish();
    EXPECT_EQ(outline(load_trace(path())), "first");
    EXPECT_EQ(outline(load_trace(scratch / (net + "_id_2_iter_final_batch.json"))), "second");
    EXPECT_EQ(outline(recording.stop()), "range");
}

TEST_F(NetTracing, LinearizedEventsHaveWholeMicrosecondsAndALength) {
    options.linearize = true;
    NetTracer tracer{net, {}, options};
    for (int i = 0; i < 200; ++i) {
        iterate(tracer);
    }
    tracer.finish();
    std::int64_t previous = -1;
    for (const json& event : edges()) {
        ASSERT_TRUE(event["ts"].is_number_integer());
        EXPECT_GT(event["ts"], std::exchange(previous, event["ts"]));
    }
    EXPECT_GE(previous, 399);
}

TEST_F(NetTracing, TimesStayExactAfterAMonth) {
    NetTracer tracer{net, {}, options};
    iterate(tracer);
    const auto events = detail::state_of(tracer)->take_events();
    constexpr std::int64_t month_ns = 2'592'000'000'000'000;
    std::string text;
    write_net_dump(*events, {{}, false, events->timeline.origin_ns() - month_ns},
                   [&](std::string_view piece) { text += piece; });
    const Span recorded = spans_of(*events).at(0);
    const Span loaded = spans_of(load_trace(scratch.write("t.json", text))).at(0);
    EXPECT_EQ(loaded.start_ns, recorded.start_ns + month_ns);
    EXPECT_EQ(loaded.end_ns, recorded.end_ns + month_ns);
}

TEST_F(NetTracing, NumaThreadsAreNumberedByNodeWithin32Bits) {
    NetTracer tracer{net, {{"a", {}, {}, 0, 0}, {"b", {}, {}, 0, 3}, {"c", {}, {}, 0, 4}}, options};
    tracer.start_iteration();
    for (const std::vector<int>& ops : {std::vector{0}, {1}, {0}, {2, 1}}) {
        std::jthread{[&] {
            for (const int op : ops) {
                TARE_NET_EVENT(tracer, .op = op);
            }
        }}.join();
    }
    testing::internal::CaptureStderr();
    tracer.finish();
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("NUMA nodes 3 and 4"));
    Numbers lanes;
    for (const json& event : edges()) {
        if (event["ph"] == "E") {
            lanes.push_back(event["tid"]);
        }
    }
    EXPECT_THAT(lanes,
                ElementsAre(1'000'000'001, 4'000'000'001, 1'000'000'002, 5'000'001, 4'000'000'002));
}

TEST_F(NetTracing, ADumpReplacesAnEarlierRunsFileButNotThatOfAnotherProcess) {
    NetTracer tracer{net, {}, options};
    iterate(tracer);
    std::ofstream{path()} << "another's";
    const auto now = std::filesystem::file_time_type::clock::now();
    std::filesystem::last_write_time(path(), now);
    tracer.finish();
    EXPECT_EQ(read_file(path()), "another's");
    EXPECT_EQ(edges("final_batch." + std::to_string(getpid())).size(), 2U);

    NetTracer second{net, {}, options};
    iterate(second);
    const std::string earlier =
        scratch.write(net + "_id_2_iter_final_batch.json", "an earlier run's");
    std::filesystem::last_write_time(earlier, now - 24h);
    second.finish();
    EXPECT_EQ(edges_of(read_file(earlier)).size(), 2U);
}

TEST_F(NetTracing, AFailedDumpIsToldAndItsEventsAreKept) {
    options.folder = scratch.write("blocked", "a file where the folder should be");
    options.dump_every_nth = 1;
    testing::internal::CaptureStderr();
    NetTracer tracer{net, {}, options};
    iterate(tracer);
    iterate(tracer);
    EXPECT_THAT([&] { tracer.finish(); }, testing::ThrowsMessage<std::runtime_error>(
                                              HasSubstr("_iter_1.json: cannot be written")));
    {
        NetTracer doomed{net, {}, options};
        iterate(doomed);
    }
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                HasSubstr("_id_2_iter_final_batch.json: cannot be written"));
    std::filesystem::remove(scratch / "blocked");
    tracer.finish();
    for (const char* suffix : {"1", "final_batch"}) {
        EXPECT_EQ(
            edges_of(read_file(scratch / ("blocked/" + net + "_id_1_iter_" + suffix + ".json")))
                .size(),
            2U);
    }
}

TEST_F(NetTracing, AStalledDiskStallsNoIterationAndMemoryLevelsOff) {
    // Nobody reads this pipe yet, so the first dump cannot even be opened.
    ASSERT_EQ(mkfifo(path("1").c_str(), 0600), 0);
    options.dump_every_nth = 1;
    options.recording.memory_limit = 512 << 10;
    NetTracer tracer{net, {}, options};
    constexpr std::uint64_t iterations = 20'000;
    for (std::uint64_t i = 0; i < iterations; ++i) {
        iterate(tracer);
    }
    EXPECT_EQ(edges("1").size(), 2U);
    tracer.finish();
    const Summary last = summarize(load_trace(path()));
    EXPECT_EQ(scratch.files(), 3);
    EXPECT_GT(last.dropped_ranges, 0U);
    EXPECT_EQ(2 + last.total.calls + last.dropped_ranges, iterations);
}

TEST_F(NetTracing, AnEventTakesNoLock) {
    NetTracer tracer{net, {}, options};
    iterate(tracer);
    {
        const std::lock_guard lock{detail::session_mutex};
        TARE_NET_EVENT(tracer, .name = "under the recorder's only lock");
    }
    tracer.finish();
    EXPECT_EQ(edges().size(), 4U);
}

TEST_F(NetTracing, WorkersMayRecordThroughDumps) {
    options.dump_every_nth = 1;
    NetTracer tracer{net, {}, options};
    tracer.start_iteration();
    std::atomic<int> recorded{0};
    {
        const auto work = [&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); ++recorded) {
                TARE_NET_EVENT(tracer, .name = "outer");
                TARE_NET_EVENT(tracer, .name = "inner");
                std::this_thread::yield();
            }
        };
        const std::array workers{std::jthread{work}, std::jthread{work}};
        for (int dump = 0; dump < 20; ++dump) {
            for (const int before = recorded; recorded < before + 3;) {
                std::this_thread::yield();
            }
            tracer.start_iteration();
        }
    }
    tracer.finish();
    for (int dump = 1; dump <= 20; ++dump) {
        const Summary summary = summarize(load_trace(path(std::to_string(dump))));
        EXPECT_GT(summary.total.calls, 0U);
        EXPECT_EQ(summary.unmatched_ends, 0U);
    }
}

}  // namespace
}  // namespace tare::test
