// The SQLite files of Nsight Systems and nvprof.

#include <sqlite3.h>

#include <map>
#include <random>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Thread 5 of process 1, and thread 5 of process 2, whose correlation ids are the same.
constexpr const char* nsight = R"sql(
CREATE TABLE StringIds (id, value);
INSERT INTO StringIds VALUES (1, 'registered'), (2, 'gemm<float>'), (3, 'fill');
CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text, textId, domainId);
INSERT INTO NVTX_EVENTS VALUES
  (200, 300, 59, 16777221, 'aten::mm, seq = 1, op_id = 2', NULL, 0), (100, 900, 59, 16777221, NULL, 1, 4),
  (400, 500, 59, 16777221, 'aten::mm, op_id = 3', NULL, 0), (550, NULL, 34, 16777221, 'mark', NULL, 0),
  (250, 950, 60, 16777221, 'span', NULL, 0), (0, NULL, 39, 16777221, 'main', NULL, 0), (0, NULL, 75, 16777221, 'library', NULL, 4),
  (200, NULL, 59, 33554437, 'open', NULL, 0), (9, 8, 59, 16777221, 'backwards', NULL, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (210, 220, 16777221, 1), (490, 510, 16777221, 2), (210, 220, 33554437, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, globalPid, correlationId, demangledName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
  (1000, 1030, 0, 7, 16777216, 1, 2), (1030, 1034, 0, 7, 16777216, 1, 3), (1100, 1107, 0, 7, 16777216, 2, 3), (1000, 1500, 1, 7, 33554432, 1, 2);
CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1798172000000000000);
)sql";

class Captures : public testing::Test {
protected:
    [[nodiscard]] Trace load(const std::string& sql) const {
        std::filesystem::remove(path);
        sqlite3* database = nullptr;
        sqlite3_open(path.c_str(), &database);
        EXPECT_EQ(sqlite3_exec(database,
                               ("PRAGMA synchronous = OFF; PRAGMA page_size = 512;" + sql).c_str(),
                               nullptr, nullptr, nullptr),
                  SQLITE_OK);
        sqlite3_close(database);
        return load_trace(path);
    }

    static std::map<std::string, SummaryRow> rows_of(const Trace& trace) {
        std::map<std::string, SummaryRow> rows;
        for (const SummaryRow& row : summarize(trace).rows) {
            rows[row.name] = row;
        }
        return rows;
    }

    Scratch scratch;
    std::string path = scratch / "capture.sqlite";
};

TEST_F(Captures, NsightsKernelsGoToTheRangesThatLaunchedThemAndSurviveConversion) {
    const Trace imported = load(nsight);
    EXPECT_EQ(summarize(imported).skipped_events, 1U);
    imported.save(scratch / "t.json");
    for (const Trace& trace : {imported, load_trace(scratch / "t.json")}) {
        EXPECT_EQ(
            outline(trace),
            "registered .aten::mm .aten::mm .!mark open? gemm<float> fill fill gemm<float> ~span");
        auto rows = rows_of(trace);
        EXPECT_EQ(rows["aten::mm"].device.total_ns, 34);
        EXPECT_EQ(rows["registered"].device.total_ns, 41);
        EXPECT_EQ(rows["registered"].device.self_ns, 7);
        EXPECT_EQ(rows["open"].device.total_ns, 500);
        EXPECT_EQ(summarize(trace).total.device.total_ns, 541);
        EXPECT_EQ(summarize(trace).devices.at(0).kernels, 3U);
        EXPECT_EQ(detail::source_of(trace).facts().start_unix_ns, 1'798'172'000'000'000'100U);
        EXPECT_EQ(Decoded{trace}.threads.at(0).name, "main");
    }
    EXPECT_THAT(read_file(scratch / "t.json"), HasSubstr(R"("cat":"library","name":"registered")"));
}

TEST_F(Captures, GraphsCopiesAndFillsAreChargedToTheirRangesInEveryFormat) {
    const Trace imported = load(read_file(fixture("nsight_graph.sql")));
    imported.save(scratch / "t.tare");
    load_trace(scratch / "t.tare").save(scratch / "t.json");
    for (const Trace& trace :
         {imported, load_trace(scratch / "t.tare"), load_trace(scratch / "t.json")}) {
        EXPECT_EQ(outline(trace), "decode .upload CUDA graph 4");
        auto rows = rows_of(trace);
        EXPECT_EQ(rows["decode"].device.self_ns, 5000);
        EXPECT_EQ(rows["decode"].measured.self_ns, 920);
        EXPECT_EQ(rows["decode"].transfer_ns, 63);
        EXPECT_EQ(rows["upload"].transfer_ns, 60);
        EXPECT_EQ(rows["upload"].device.calls, 0U);
        EXPECT_THAT(summarize(trace).devices,
                    testing::ElementsAre(testing::FieldsAre("", 1, 1, 5000, 1, 60, 1, 3)));
    }
    const std::string text = read_file(scratch / "t.json");
    EXPECT_THAT(text,
                HasSubstr(R"("name":"cudaGraphLaunch","pid":1,"tid":1,"ts":0.100,"dur":0.100)"));
    EXPECT_THAT(text, testing::ContainsRegex(R"("Memcpy HtoD".*"bytes":4096)"));
}

TEST_F(Captures, EventsThatAreNotReadAreCountedAndNamed) {
    const Summary summary = summarize(load(read_file(fixture("nsight_graph.sql"))));
    EXPECT_EQ(summary.skipped_events, 4U);
    EXPECT_THAT(summary.warnings,
                testing::ElementsAre(testing::EndsWith(
                    ": CUPTI_ACTIVITY_KIND_NEW (2), NVTX_EVENTS of type 70 (1), odd \"name (1).")));
}

TEST_F(Captures, AnOldExportWithFewTablesLoads) {
    EXPECT_EQ(outline(load("CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text); "
                           "INSERT INTO NVTX_EVENTS VALUES (1, 2, 59, 3, 'a, b');")),
              "a, b");
    EXPECT_EQ(outline(load("CREATE TABLE StringIds (id, value);")), "");
}

TEST_F(Captures, NvprofHasItsThreadsDevicesNamesAndNanoseconds) {
    const Trace trace = load(R"sql(
CREATE TABLE StringTable (_id_, value);
INSERT INTO StringTable VALUES (1, 'mul, seq=4'), (2, '_Z4gemmPf'), (3, 'other thread');
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER (id, name, timestamp, objectId);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (7, 0, 1500000000000000900, x'09000000010000ff'), (7, 1, 1500000000000000100, x'09000000010000ff'),
  (8, 3, 1500000000000000150, x'0900000002000000'), (8, 0, 1500000000000000800, x'0900000002000000');
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (cbid, start, end, processId, threadId, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (211, 1500000000000000200, 1500000000000000300, 9, -16777215, 5);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (start, end, deviceId, correlationId, name);
INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (1500000000000001000, 1500000000000001250, 2, 5, 2);)sql");
    auto rows = rows_of(trace);
    EXPECT_EQ(rows["mul"].measured.self_ns, 800);
    EXPECT_EQ(rows["mul"].device.total_ns, 250);
    EXPECT_EQ(rows.at("other thread").device.calls, 0U);
    EXPECT_EQ(outline(trace), "mul other thread gemm(float*)");
    EXPECT_EQ(summarize(trace).devices.at(0).device, 2);
}

TEST_F(Captures, OtherAndDamagedFilesAreRefusedWithTheirCause) {
    const auto refused = [](const char* cause) {
        return ThrowsMessage<std::runtime_error>(HasSubstr(cause));
    };
    EXPECT_THAT([&] { static_cast<void>(load("CREATE TABLE people (name);")); },
                refused("not one of Nsight Systems or nvprof"));
    EXPECT_THAT([&] { static_cast<void>(load("CREATE TABLE NVTX_EVENTS (start);")); },
                refused("NVTX_EVENTS has no column end"));
    EXPECT_THAT([&] { load_trace(scratch / "report.nsys-rep"); }, refused("nsys export"));
    static_cast<void>(load(nsight));
    const std::string good = read_file(path);
    EXPECT_THAT([&] { load_trace(scratch.write("cut", good.substr(0, 1500))); },
                refused("cut off"));
    std::filesystem::resize_file(path, std::uintmax_t{5} << 30);
    EXPECT_THAT([&] { load_trace(path); }, refused("limit of 4 GiB"));

    std::mt19937 random{1};
    int loaded = 0;
    for (int round = 0; round < 500; ++round) {
        std::string bytes = good;
        bytes[random() % bytes.size()] = static_cast<char>(random());
        try {
            loaded +=
                summarize(load_trace(scratch.write("changed", bytes))).total.device.total_ns >= 0
                    ? 1
                    : -1000;
        } catch (const std::runtime_error& error) {
            EXPECT_THAT(error.what(), HasSubstr("changed: "));
        }
    }
    EXPECT_TRUE(loaded > 100 && loaded < 500) << loaded;
}

TEST_F(Captures, TheH100SampleGivesWhatSqlGives) {
    if (!exists(sample("nsight_h100.sqlite"))) {
        GTEST_SKIP() << sample("nsight_h100.sqlite") << " is not here";
    }
    const Trace trace = load_trace(sample("nsight_h100.sqlite"));
    const Summary summary = summarize(trace);
    EXPECT_EQ(summary.total.calls, 16'782U + 2 * 1721);
    EXPECT_EQ(rows_of(trace)["aten::view"].calls, 886U);
    EXPECT_EQ(rows_of(trace)["aten::view"].measured.total_ns, 1'295'885);
    ASSERT_EQ(summary.devices.size(), 2U);
    EXPECT_EQ(summary.devices[0].kernels, 1721U);
    EXPECT_EQ(summary.devices[0].total_ns, 22'385'163);
    EXPECT_EQ(summary.devices[1].total_ns, 22'444'359);
    EXPECT_EQ(summary.devices[0].copies + summary.devices[1].copies, 904U);
    EXPECT_EQ(summary.devices[0].fills + summary.devices[1].fills, 22U);
    EXPECT_EQ(summary.skipped_events, 0U);
}

}  // namespace
}  // namespace tare::test
