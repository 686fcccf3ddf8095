#include <filesystem>
#include <map>
#include <random>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"
#include "tests/shell.hpp"

namespace tare::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

Trace load(const std::string& text) {
    const Scratch scratch;
    return load_trace(scratch.write("t.json", text));
}

TEST(Load, FormatOneOpensWhole) {
    const Trace trace = load_trace(fixture("trace_format_1.json"));
    EXPECT_EQ(outline(trace), "step? .mul .!loss .MulBackward?");
    const Scratch scratch;
    trace.save(scratch / "again.json");
    EXPECT_EQ(read_file(scratch / "again.json"), read_file(fixture("trace_format_1.json")));
}

TEST(Load, FormatOneOpensWithItsDevicesRanksAndLosses) {
    const auto path = fixture("trace_format_1_devices.json");
    const Trace trace = load_trace(path);
    const Summary summary = summarize(trace, {GroupBy::rank, SortBy::device});
    EXPECT_EQ(summary.rows.size(), 4U);
    EXPECT_EQ(summary.rows.at(0).rank, "3");
    EXPECT_EQ(summary.rows[0].calls, 1U);
    EXPECT_EQ(summary.rows[0].device.total_ns, 7000);
    EXPECT_EQ(summary.captured_device_ranges, 1U);
    EXPECT_EQ(summary.unresolved_device_ranges, 1U);
    EXPECT_EQ(summary.dropped_marks, 6U);
    EXPECT_THAT(kernel_report(trace), HasSubstr("Step_1"));
    const Scratch scratch;
    trace.save(scratch / "again.json");
    EXPECT_EQ(read_file(scratch / "again.json"), with_local_async_id(read_file(path)));
}

TEST(Load, CountsOfLossesMayBeSpelledOtherwise) {
    for (const std::string five : {"5.0", R"("5")"}) {
        EXPECT_EQ(load(R"({"traceEvents":[],"otherData":{"tare_format":1,"dropped_ranges":)" +
                       five + "}}")
                      .dropped_ranges(),
                  5U);
    }
}

TEST(Load, OtherToolsNamesAndArgumentsSurviveASave) {
    const Scratch scratch;
    load(R"([{"ph":"B","name":"a","ts":1,"pid":"CPU functions","args":{"depth":7,"bytes":0}},
             {"ph":"E","ts":9,"pid":"CPU functions","args":{"bytes":99}}])")
        .save(scratch / "t.json");
    const std::string saved = read_file(scratch / "t.json");
    EXPECT_THAT(saved, HasSubstr(R"({"name":"CPU functions"})"));
    EXPECT_THAT(saved, HasSubstr(R"({"bytes":99,"depth":7})"));
}

TEST(Load, RangesThatEndOnOneTickKeepTheirTree) {
    Scripted script;
    script.push("a").push("b").at(10).push("inside").pop().pop().push("after b").pop().pop();
    const Scratch scratch;
    script.push("after a").pop().push("c").at(20).pop().trace().save(scratch / "t.json");
    EXPECT_EQ(outline(load_trace(scratch / "t.json")), "a .b ..inside .after b after a c");
}

TEST(Load, AsynchronousSpansSurvive) {
    Recording recording;
    AsyncSpan first{"first"};
    const AsyncSpan second{"second"};
    first.end();
    const Scratch scratch;
    recording.stop().save(scratch / "t.json");
    EXPECT_EQ(outline(load_trace(scratch / "t.json")), "~first ~second?");
}

TEST(Load, ReadsUnsortedPairsWithTextIdsInAnUnclosedArray) {
    const Trace trace = load(R"([
        {"ph":"E","ts":9,"pid":"GPU","tid":"stream 7"},
        {"ph":"X","name":"b","ts":"2.5","dur":1,"pid":"GPU","tid":"stream 7"},
        {"ph":"B","name":"a","ts":1,"pid":"GPU","tid":"stream 7"},
        {"ph":"B","name":"other process","ts":3,"pid":"CPU","tid":"stream 7"},
        {"ph":"C","name":"a counter","ts":3,"args":{"value":NaN}},
        {"ph":"X","name":"no length","ts":3},
        {"ph":"X","name":"cut o)");
    EXPECT_EQ(outline(trace), "a .b other process?");
    const Summary summary = summarize(trace, {GroupBy::thread});
    EXPECT_EQ(summary.rows.at(0).measured.self_ns, 7000);
    EXPECT_THAT(summary.rows.at(0).thread, HasSubstr("stream 7"));
    EXPECT_EQ(summary.skipped_events, 3U);
    EXPECT_FALSE(summary.range_cost_ns);
}

TEST(Load, UnixTimesKeepEveryNanosecond) {
    const Trace trace = load(R"({"traceEvents":[
        {"ph":"X","name":"a","ts":1798000000000000.001,"dur":0.030},
        {"ph":"X","name":"b","ts":1798000000000000.031,"dur":3e-2}]})");
    ASSERT_EQ(outline(trace), "a b");
    EXPECT_EQ(spans_of(trace)[1].end_ns, 60);
}

TEST(Load, ASpanThatOverlapsInPartIsAsynchronous) {
    const Trace trace =
        load(R"([{"ph":"X","name":"a","ts":0,"dur":10},{"ph":"X","name":"b","ts":5,"dur":10},])");
    EXPECT_EQ(outline(trace), "a ~b");
    EXPECT_EQ(summarize(trace).total.measured.self_ns, 10'000);
    EXPECT_EQ(summarize(trace).overlapping_ranges, 1U);
}

TEST(Load, OtherToolsHabitsGiveTheRightTree) {
    for (
        const auto& [events, tree] : std::map<std::string, std::string>{
            // Rounding, to the nanosecond and to the microsecond.
            {R"({"ph":"X","name":"a","ts":0,"dur":1.001},{"ph":"X","name":"b","ts":1,"dur":1},
                 {"ph":"X","name":"c","ts":1,"dur":0.5})",
             "a b .c"},
            {R"({"ph":"X","name":"a","ts":0,"dur":10},{"ph":"X","name":"b","ts":5,"dur":6})",
             "a .b"},
            // Children first, and one as long as its parent.
            {R"({"ph":"X","name":"c","ts":2,"dur":5},{"ph":"X","name":"b","ts":2,"dur":5},
                 {"ph":"X","name":"a","ts":0,"dur":9})",
             "a .b ..c"},
            // A beginning that is listed before the end at the same instant.
            {R"({"ph":"B","name":"a","ts":0},{"ph":"B","name":"b","ts":5},
                 {"ph":"E","name":"a","ts":5},{"ph":"E","name":"b","ts":9})",
             "a b"},
            {R"({"ph":"b","name":"a","ts":0,"pid":1,"id2":{"global":"7"}},
                 {"ph":"e","name":"a","ts":5,"pid":2,"id2":{"global":"7"}})",
             "~a"},
            {R"({"ph":"X","name":"a","ts":0,"dur":9},{"ph":"i","name":"m","ts":1,"args":{"depth":0}},
                 {"ph":"X","name":"b","ts":2,"dur":1})",
             "a .!m .b"},
            {R"({"ph":"X","name":"a","cat":"gpu_user_annotation","ts":0,"dur":1})", "a (GPU)"},
            {R"({"ph":"X","name":"\udc80\ud83d\ude00","ts":0,"dur":1})", "\uFFFD\U0001F600"}}) {
        EXPECT_EQ(outline(load('[' + events + ']')), tree) << events;
    }
}

TEST(Load, ThreadsOfTwoProcessesStayApart) {
    const Trace trace = load(R"([{"ph":"X","name":"a","ts":0,"dur":2,"pid":1,"tid":1},
                                 {"ph":"X","name":"a","ts":0,"dur":1,"pid":2,"tid":1}])");
    EXPECT_EQ(summarize(trace, {GroupBy::thread}).rows.at(1).thread, "#1 of process 2");
}

TEST(Load, BadFilesAreRefusedWithTheirCause) {
    for (const auto& [text, cause] : std::map<std::string, std::string>{
             {"", "the file is empty"},
             {"name,calls\n", "not JSON"},
             {R"({"context":{},"benchmarks":[]})", "not a Chrome trace"},
             {"[1,2]", "none of its 2 events"},
             {"{\"traceEvents\":[\n{\"ph\":", "line 2: the file is cut off"},
             {"{\"traceEvents\":[\n\n{]}", "line 3: this is not valid JSON"},
             {R"([{"name":"lib\cuda"}])", "line 1: a backslash is not escaped, in \\c"},
             {R"([{"name":")" + std::string(33 << 20, 'x'), "over the limit of 32 MiB"},
             {std::string(100, '['), "nested more than 64"},
             {"\xFF\xFE[", "UTF-16"},
             {"\x1F\x8B\x08\x01 no gzip at all", "gzip data is damaged"},
             {R"({"traceEvents":[],"otherData":{"tare_format":2}})", "Use a newer tare"}}) {
        EXPECT_THAT([&bad = text] { load(bad); }, ThrowsMessage<std::runtime_error>(AllOf(
                                                      HasSubstr("t.json: "), HasSubstr(cause))));
    }
}

TEST(Load, TheWholeEventsOfACutFileOrOneWithALastCommaLoadWithAWarning) {
    const std::string start = R"({"traceEvents":[{"ph":"X","name":"a","ts":1,"dur":5},)";
    for (const auto& [end, cause] :
         {std::pair{R"({"ph":"X","na)", "cut off"}, {"]}", "comma after the last"}}) {
        EXPECT_EQ(outline(load(start + end)), "a");
        EXPECT_THAT(summarize(load(start + end)).warnings, testing::ElementsAre(HasSubstr(cause)));
    }
}

TEST(Load, OurOwnFilesHaveNoLimitOnTheirSize) {
    const Scratch scratch;
    std::filesystem::resize_file(scratch.write("t.json", read_file(fixture("trace_format_1.json"))),
                                 std::uintmax_t{5} << 30);
    EXPECT_THAT([&] { load_trace(scratch / "t.json"); },
                ThrowsMessage<std::runtime_error>(HasSubstr("not valid JSON")));
}

TEST(Load, AFileOverTheLimitIsRefusedUnread) {
    const Scratch scratch;
    std::filesystem::resize_file(scratch.write("t.json", "["), std::uintmax_t{5} << 30);
    EXPECT_THAT([&] { load_trace(scratch / "t.json"); },
                ThrowsMessage<std::runtime_error>(HasSubstr("limit of 4 GiB")));
}

TEST(Load, GzipIsWhatOtherProgramsMeanByIt) {
    const Scratch scratch;
    load_trace(fixture("trace_format_1.json")).save(scratch / "ours.json.gz");
    const std::string plain = in_quotes(fixture("trace_format_1.json"));
    EXPECT_EQ(
        shell(scratch, "gzip -dc ours.json.gz | cmp - " + plain + "&& gzip -c " + plain + ">theirs")
            .status,
        0);
    EXPECT_EQ(spans_of(load_trace(scratch / "theirs")).size(), 4U);
}

TEST(Load, DamagedFilesLoadOrAreRefusedButDoNoHarm) {
    const std::string good = read_file(fixture("trace_format_1.json"));
    const std::array<std::string, 10> pieces{
        "", "[", "}", "\"", "-", "9e99", "99999999999999999999", "null", "\\", "\xFF"};
    std::mt19937 random{1};
    int loaded = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string text = good;
        text.replace(random() % text.size(), random() % 4, pieces.at(random() % pieces.size()));
        try {
            EXPECT_GE(
                summarize(load(text), {GroupBy::shape, SortBy::self, true}).total.measured.self_ns,
                0);
            ++loaded;
        } catch (const std::runtime_error& error) {
            EXPECT_THAT(error.what(), HasSubstr("t.json: "));
        }
    }
    EXPECT_TRUE(loaded > 100 && loaded < 1900) << loaded;
}

TEST(Load, PytorchsSelfTimesAreFoundAgain) {
    const std::filesystem::path path = sample("pytorch_trace.json");
    if (!exists(path)) {
        GTEST_SKIP() << path << " is not here";
    }
    std::map<std::string, std::int64_t> self_ns;
    for (const SummaryRow& row : summarize(load_trace(path)).rows) {
        self_ns[row.name] = row.measured.self_ns;
    }
    const std::map<std::string, std::int64_t> expected{{"step", 244'224},
                                                       {"forward", 57'120},
                                                       {"aten::add", 74'142},
                                                       {"aten::mul", 19'950},
                                                       {"aten::clamp", 27'733}};
    EXPECT_THAT(self_ns, testing::IsSupersetOf(expected));
}

}  // namespace
}  // namespace tare::test
