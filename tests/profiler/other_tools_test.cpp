// What the Chrome traces of PyTorch, Clang and others mean, and what a merge keeps of them.

#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <tare/analysis.hpp>

#include "profiler/analysis/cut.hpp"
#include "profiler/analysis/merge.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class OtherTools : public testing::Test {
protected:
    [[nodiscard]] Trace load(const std::string& text) const {
        return load_trace(scratch.write("in.json", text));
    }

    /// After a trip through both formats.
    [[nodiscard]] json events_of(const Trace& trace) const {
        trace.save(scratch / "out.tare");
        load_trace(scratch / "out.tare").save(scratch / "out.json");
        return json::parse(read_file(scratch / "out.json")).at("traceEvents");
    }

    static SummaryRow row_of(const Trace& trace, const std::string& name) {
        const std::vector<SummaryRow> rows = summarize(trace).rows;
        return rows.at(static_cast<std::size_t>(std::ranges::find(rows, name, &SummaryRow::name) -
                                                rows.begin()));
    }

    /// A step that launches a kernel of 300 µs in `linear`, and a copy of 40 µs after that.
    static std::string pytorch_trace(const char* call, const char* kernel, const char* copy) {
        json events = json::parse(R"json([
            {"ph":"X","cat":"Trace","name":"PyTorch Profiler (0)","pid":"Spans","tid":"PyTorch Profiler","ts":0,"dur":900},
            {"ph":"X","cat":"cpu_op","name":"step","pid":4,"tid":4,"ts":5,"dur":95},
            {"ph":"X","cat":"cpu_op","name":"linear","pid":4,"tid":4,"ts":10,"dur":30},
            {"ph":"X","name":"cudaLaunchKernel","pid":4,"tid":4,"ts":15,"dur":5,"args":{"correlation":1}},
            {"ph":"X","name":"cudaMemcpyAsync","pid":4,"tid":4,"ts":50,"dur":5,"args":{"correlation":2}},
            {"ph":"X","name":"sgemm","pid":0,"tid":"stream 7","ts":60,"dur":300,"args":{"device":0,"correlation":1}},
            {"ph":"X","name":"Memcpy DtoH","pid":0,"tid":"stream 7","ts":360,"dur":40,"args":{"device":0,"correlation":2}}])json");
        events[3]["cat"] = events[4]["cat"] = call;
        events[5]["cat"] = kernel;
        events[6]["cat"] = copy;
        return events.dump();
    }

    Scratch scratch;
};

TEST_F(OtherTools, PyTorchsDeviceWorkGoesToTheOperatorThatLaunchedIt) {
    for (const std::string& text : {pytorch_trace("cuda_runtime", "kernel", "gpu_memcpy"),
                                    pytorch_trace("cuda_driver", "kernel", "gpu_memcpy"),
                                    pytorch_trace("Runtime", "Kernel", "Memcpy")}) {
        load(text).save(scratch / "again.json");
        for (const Trace& trace : {load(text), load_trace(scratch / "again.json")}) {
            EXPECT_EQ(row_of(trace, "linear").device.self_ns, 300'000);
            EXPECT_EQ(row_of(trace, "step").device.total_ns, 300'000);
            EXPECT_EQ(row_of(trace, "step").device.self_ns, 0);
            EXPECT_EQ(row_of(trace, "step").transfer_ns, 40'000);
            EXPECT_EQ(row_of(trace, "PyTorch Profiler (0)").measured.total_ns, 900'000);
            EXPECT_EQ(row_of(trace, "PyTorch Profiler (0)").measured.self_ns, 0);
            const Summary summary = summarize(trace);
            EXPECT_EQ(summary.total.device.total_ns, 300'000);
            EXPECT_THAT(summary.devices, ElementsAre(testing::FieldsAre(testing::_, 0, 1, 300'000,
                                                                        1, 40'000, 0, 0)));
        }
    }
}

TEST_F(OtherTools, ACorrelationThatTwoThreadsClaimChargesNeitherAndSaysSo) {
    json events = json::parse(pytorch_trace("cuda_runtime", "kernel", "gpu_memcpy"));
    events.push_back(events[3]);
    events.back()["pid"] = 5;
    const Summary summary = summarize(load(events.dump()));
    EXPECT_EQ(summary.total.device.calls, 0U);
    EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr("charged to no range")));
}

TEST_F(OtherTools, ClangsTotalsAreNoWorkButAUsersRangeOfThatNameIs) {
    const Trace trace = load(R"([
        {"ph":"X","name":"Frontend","ts":0,"dur":70,"pid":1,"tid":1},
        {"ph":"X","name":"Total Frontend","ts":0,"dur":70,"pid":1,"tid":2,"args":{"count":1,"avg ms":0}},
        {"ph":"X","name":"Total price","ts":80,"dur":5,"pid":1,"tid":1}])");
    EXPECT_EQ(summarize(trace).total.measured.self_ns, 75'000);
    EXPECT_THAT(events_of(trace).dump(), HasSubstr("Total Frontend"));
}

TEST_F(OtherTools, AnAsynchronousIdHoldsAcrossProcessesButPrefersItsOwn) {
    const auto length_of = [&](const char* events, const char* name) {
        return row_of(load(events), name).measured.max_ns;
    };
    EXPECT_EQ(length_of(R"([{"ph":"b","name":"rpc","id":1,"pid":1,"ts":0},
        {"ph":"e","name":"rpc","id":1,"pid":2,"ts":7}, {"ph":"i","name":"late","pid":1,"ts":900}])",
                        "rpc"),
              7000);
    EXPECT_EQ(
        length_of(
            R"([{"ph":"b","name":"io","id":1,"pid":1,"ts":0}, {"ph":"b","name":"io","id":1,"pid":2,"ts":5},
        {"ph":"e","name":"io","id":1,"pid":1,"ts":10}, {"ph":"e","name":"io","id":1,"pid":2,"ts":20}])",
            "io"),
        15'000);
}

TEST_F(OtherTools, OurAsynchronousSpansStayInTheirProcess) {
    const json events = events_of(
        load(R"([{"ph":"b","name":"a","id":1,"ts":0}, {"ph":"e","name":"a","id":1,"ts":1}])"));
    ASSERT_EQ(events.size(), 2U);
    for (const json& event : events) {
        EXPECT_FALSE(event.contains("id"));
        EXPECT_EQ(event.at("id2").at("local"), "0x1");
    }
}

constexpr const char* uninterpreted = R"([
    {"ph":"X","cat":"c","name":"send","pid":1,"tid":1,"ts":0,"dur":2,"bind_id":"0x3","flow_out":true,"cname":"good"},
    {"ph":"X","cat":"c","name":"take","pid":1,"tid":2,"ts":4,"dur":2,"bind_id":"0x3","flow_in":true},
    {"ph":"M","name":"process_labels","pid":1,"tid":0,"ts":0,"args":{"labels":"GPU 2"}},
    {"ph":"C","cat":"c","name":"heap","id":5,"pid":1,"tid":1,"ts":1,"args":{"used":3,"free":"4"}},
    {"ph":"i","cat":"c","name":"vsync","s":"g","pid":1,"tid":1,"ts":3,"args":{"depth":0}},
    {"ph":"O","cat":"c","name":"tree","id":"0xa","pid":1,"tid":1,"ts":5,"args":{"snapshot":{"leaves":[1]}}}])";

TEST_F(OtherTools, AConversionKeepsWhatTareDoesNotInterpret) {
    const Trace trace = load(uninterpreted);
    EXPECT_THAT(
        events_of(trace).get<std::vector<json>>(),
        testing::UnorderedElementsAreArray(json::parse(uninterpreted).get<std::vector<json>>()));
    const Summary summary = summarize(trace);
    EXPECT_EQ(summary.counters.size(), 2U);
    EXPECT_EQ(summary.skipped_events, 1U);
    EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr("phase O (1)")));
}

TEST_F(OtherTools, AMergeKeepsEachFilesBoundArrowsApart) {
    std::map<json, std::vector<json>> processes_by_id;
    for (const json& event :
         events_of(detail::merge({{"a", load(uninterpreted)}, {"b", load(uninterpreted)}}).trace)) {
        if (event.contains("bind_id")) {
            processes_by_id[event["bind_id"]].push_back(event["pid"]);
        }
    }
    EXPECT_THAT(processes_by_id, ElementsAre(testing::Pair(testing::_, ElementsAre(1, 1)),
                                             testing::Pair(testing::_, ElementsAre(2, 2))));
}

TEST_F(OtherTools, ACutKeepsMetadataAndTheOtherEventsWithinIt) {
    std::vector<std::string> names;
    for (const json& event : events_of(detail::make_trace(std::make_shared<const detail::CutTrace>(
             load(uninterpreted), detail::Cut{.from_ns = 4500})))) {
        names.push_back(event.at("name"));
    }
    EXPECT_THAT(names, testing::UnorderedElementsAre("take", "process_labels", "tree"));
}

TEST_F(OtherTools, JaxsClosingEmptyEventIsNoFault) {
    const Summary summary =
        summarize(load(R"({"traceEvents":[{"ph":"X","name":"a","ts":0,"dur":1},{}]})"));
    EXPECT_EQ(summary.total.calls, 1U);
    EXPECT_EQ(summary.skipped_events, 0U);
}

TEST_F(OtherTools, BazelsCriticalPathIsInNoSummaryButAMergeKeepsIt) {
    const Trace trace = load(R"([
        {"ph":"M","name":"thread_name","pid":1,"tid":0,"args":{"name":"Critical Path"}},
        {"ph":"X","cat":"critical path component","name":"action 'Linking'","pid":1,"tid":0,"ts":5,"dur":13},
        {"ph":"X","cat":"action processing","name":"Linking","pid":1,"tid":7,"ts":5,"dur":13}])");
    EXPECT_EQ(summarize(trace).total.measured.total_ns, 13'000);
    EXPECT_THAT(events_of(trace).dump(), HasSubstr("action 'Linking'"));
}

}  // namespace
}  // namespace tare::test
