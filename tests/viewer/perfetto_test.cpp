// Loads each kind of trace that tare writes into Perfetto, and compares what the two see.
// ci/perfetto.sh runs it, with the viewer served from the folder in TARE_VIEWER.

#include <sqlite3.h>

#include <cstdlib>
#include <thread>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>
#include <tare/tare.hpp>

#include "profiler/analysis/merge.hpp"
#include "profiler/model/trace_source.hpp"
#include "tests/harness/browser.hpp"

namespace tare::test {
namespace {

using detail::Span;
using nlohmann::json;

struct Slice {
    std::string name;
    std::int64_t start_ns;
    std::int64_t length_ns;

    auto operator<=>(const Slice&) const = default;
};

/// What a viewer should show of a trace.
struct Expected final : detail::TraceVisitor {
    std::vector<Slice> slices;
    std::vector<double> counter_values;
    std::size_t arrows = 0;

    explicit Expected(const Trace& trace) { detail::source_of(trace).visit(*this); }

    void end(const Span& range) override {
        slices.push_back({std::string{range.name}, range.start_ns, range.end_ns - range.start_ns});
    }
    void mark(const Span& mark) override {
        mark.is_counter ? counter_values.push_back(mark.value) : end(mark);
    }
    void flow(const detail::Flow& flow) override { arrows += flow.phase != 's' ? 1 : 0; }
    void async_span(const Span& span, const detail::ThreadInfo& /*began_on*/) override {
        end(span);
    }
    void viewer_event(const Span& event) override {
        if (event.details->phase == "X") {
            end(event);
        }
    }
};

/// The rows that `sql` gives, as texts. It makes the file if need be.
std::vector<std::vector<std::string>> run_sql(const std::filesystem::path& path,
                                              const std::string& sql) {
    using Rows = std::vector<std::vector<std::string>>;
    const auto add_row = [](void* rows, int count, char** cells, char** /*headings*/) {
        static_cast<Rows*>(rows)->emplace_back(cells, cells + count);
        return 0;
    };
    Rows rows;
    sqlite3* database = nullptr;
    sqlite3_open_v2(
        path.c_str(), &database,
        exists(path) ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    EXPECT_EQ(sqlite3_exec(database, sql.c_str(), add_row, &rows, nullptr), SQLITE_OK);
    sqlite3_close(database);
    return rows;
}

class Perfetto : public testing::Test {
protected:
    void SetUp() override {
        const char* const folder = std::getenv("TARE_VIEWER");
        ASSERT_NE(folder, nullptr) << "Run this through ci/perfetto.sh.";
        served_ = std::filesystem::path{folder} / "localtrace";
    }

    /// Each row is a list of its columns.
    json query(const std::string& sql) {
        return browser.evaluate(R"js([...globals.engines.values()][0].query()js" +
                                json(sql).dump() +
                                R"js().then(result => {
            const rows = [];
            for (const row = result.iter({}); row.valid(); row.next())
                rows.push(result.columns().map(name => row.get(name)).map(it => typeof it == 'bigint' ? Number(it) : it));
            return rows; }))js");
    }

    /// Opens the file in the viewer, and expects what `trace` holds, and no error.
    void expect_the_same(const Trace& trace, const std::filesystem::path& file) {
        copy_file(file, served_, std::filesystem::copy_options::overwrite_existing);
        browser.open("http://127.0.0.1:8000/");
        for (int tries = 0;
             tries < 600 && browser.evaluate("window.globals?.state?.engine?.ready") != true;
             ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds{200});
        }
        EXPECT_EQ(query("SELECT name, value FROM stats WHERE value > 0 AND severity != 'info'"),
                  json::array());
        Expected expected{trace};
        expect_slices(expected.slices);
        std::vector<double> values;
        for (const json& row : query("SELECT value FROM counter")) {
            values.push_back(row[0]);
        }
        EXPECT_THAT(values, testing::UnorderedElementsAreArray(expected.counter_values));
        EXPECT_EQ(query("SELECT count(*) FROM flow")[0][0], expected.arrows);
    }

    void expect_the_same(const Trace& trace, const char* name = "trace.json") {
        trace.save(scratch / name);
        expect_the_same(trace, scratch / name);
    }

    /// For each arrow: the start of the slice around the one that it leaves, and the name of the
    /// slice that it reaches.
    json arrows_from_launches() {
        return query(
            "SELECT around.ts AS around, launch.ts AS launch, kernel.name AS kernel FROM flow JOIN "
            "slice launch ON launch.id = slice_out "
            "JOIN slice kernel ON kernel.id = slice_in LEFT JOIN slice around ON around.id = "
            "launch.parent_id "
            "WHERE launch.category = 'cuda_runtime' AND kernel.category = 'kernel' ORDER BY "
            "launch.ts");
    }

    static Trace record_steps() {
        Recording recording;
        for (int step = 0; step < 20; ++step) {
            TARE_RANGE("step");
            const AsyncSpan request{"request"};
            const AsyncSpan overlapping{"prefetch"};
            TARE_COUNTER("queue", step * 1.5);
            const Sequence sequence = next_sequence();
            push_forward(Name{"mul"}, sequence);
            TARE_MARK("größe \"quoted\"");
            pop();
            std::jthread{[&] {
                push_backward(Name{"MulBackward"}, sequence);
                pop();
            }}.join();
        }
        return recording.stop();
    }

    Scratch scratch;
    Browser browser;

private:
    /// Perfetto reads a time as a double of microseconds, and may then be a nanosecond off.
    void expect_slices(std::vector<Slice>& expected) {
        std::vector<Slice> seen;
        for (const json& row : query("SELECT name, ts, dur FROM slice")) {
            seen.push_back({row[0], row[1], row[2]});
        }
        std::ranges::sort(expected);
        std::ranges::sort(seen);
        ASSERT_EQ(seen.size(), expected.size());
        ASSERT_FALSE(seen.empty());
        for (std::size_t index = 0; index < seen.size(); ++index) {
            ASSERT_EQ(seen[index].name, expected[index].name);
            ASSERT_LE(std::abs(seen[index].start_ns - expected[index].start_ns), 1)
                << seen[index].name;
            ASSERT_LE(std::abs(seen[index].length_ns - expected[index].length_ns), 1)
                << seen[index].name;
        }
    }

    std::filesystem::path served_;
};

TEST_F(Perfetto, ARangeThatWaitedHasItsCpuTimeAndItsCause) {
    Recording recording;
    {
        TARE_RANGE("request");
        for (const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds{30};
             std::chrono::steady_clock::now() < end;) {
        }
        TARE_RANGE("wait");
        std::this_thread::sleep_for(std::chrono::milliseconds{50});
    }
    expect_the_same(recording.stop());
    EXPECT_EQ(query("SELECT extract_arg(arg_set_id, 'args.thread_usage.cause') AS cause, "
                    "thread_dur < dur / 2 AS waited FROM slice WHERE name = 'wait'"),
              json::parse(R"([["blocked", 1]])"));
}

TEST_F(Perfetto, ACpuTraceWithCountersAndAsynchronousSpans) {
    expect_the_same(record_steps(), "trace.json.gz");
    EXPECT_EQ(
        query("SELECT count(*) FROM slice JOIN process_track ON process_track.id = track_id")[0][0],
        40);
    EXPECT_EQ(
        query("SELECT DISTINCT a.name AS a, b.name AS b FROM flow JOIN slice a ON a.id = slice_out "
              "JOIN slice b ON b.id = slice_in"),
        json::parse(R"([["mul", "MulBackward"]])"));
}

TEST_F(Perfetto, ANet) {
    NetTracer tracer{"net",
                     {{"FC", {"x"}, {"y"}}, {"Relu", {"y"}, {"z"}}},
                     {.enabled = true, .folder = scratch / "dumps", .trace_every_nth = 1}};
    for (int batch = 0; batch < 10; ++batch) {
        tracer.start_iteration();
        for (const int op : {0, 1}) {
            std::jthread{[&] { TARE_NET_EVENT(tracer, .op = op, .task = op); }}.join();
        }
    }
    tracer.finish();
    const std::filesystem::path dump = *std::filesystem::directory_iterator{scratch / "dumps"};
    expect_the_same(load_trace(dump), dump);
}

TEST_F(Perfetto, MergedRanks) {
    expect_the_same(detail::merge({{"first", record_steps()}, {"second", record_steps()}}).trace);
    EXPECT_EQ(query("SELECT name FROM process WHERE name IS NOT NULL").size(), 2U);
}

TEST_F(Perfetto, ASampledProfile) { expect_the_same(load_trace(fixture("sampled_format_1.tare"))); }

TEST_F(Perfetto, ATraceOfCudaMode) {
    expect_the_same(load_trace(fixture("trace_format_1_devices.tare")));
}

TEST_F(Perfetto, AnImportedCapture) {
    run_sql(scratch / "capture.sqlite", read_file(fixture("nsight_graph.sql")));
    expect_the_same(load_trace(scratch / "capture.sqlite"));
    EXPECT_EQ(arrows_from_launches(), json::parse(R"([[0, 100, "CUDA graph 4"]])"));
}

TEST_F(Perfetto, EveryArrowOfTheH100SampleStartsInTheRangeThatSqlGives) {
    const std::filesystem::path capture = sample("nsight_h100.sqlite");
    if (!exists(capture)) {
        GTEST_SKIP() << capture << " is not here";
    }
    expect_the_same(load_trace(capture));
    // How long before each launch the innermost range around it began.
    const auto expected = run_sql(capture, R"sql(
        SELECT launch.start - (SELECT max(start) FROM NVTX_EVENTS range WHERE range.globalTid = launch.globalTid
                               AND range.start <= launch.start AND range.end >= launch.end)
        FROM CUPTI_ACTIVITY_KIND_RUNTIME launch JOIN CUPTI_ACTIVITY_KIND_KERNEL kernel
          ON kernel.correlationId = launch.correlationId AND kernel.globalPid >> 24 = launch.globalTid >> 24
        WHERE launch.globalTid IN (SELECT globalTid FROM NVTX_EVENTS) ORDER BY launch.start)sql");
    const json seen = arrows_from_launches();
    ASSERT_EQ(expected.size(), 1632U);
    ASSERT_EQ(seen.size(), expected.size());
    for (std::size_t index = 0; index < seen.size(); ++index) {
        EXPECT_NEAR(seen[index][1].get<double>() - seen[index][0].get<double>(),
                    std::stod(expected[index][0]), 2);
    }
}

}  // namespace
}  // namespace tare::test
