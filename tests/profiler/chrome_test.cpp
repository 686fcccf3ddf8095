#include <sys/resource.h>

#include <csignal>
#include <locale>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "profiler/formats/writers.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"
#include "tests/profiler/shaped.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string chrome_text(const detail::RecordedBlocks& trace) {
    std::string text;
    detail::write_chrome_trace(detail::RecordedTrace{{std::shared_ptr<void>{}, &trace}},
                               [&](std::string_view piece) { text += piece; });
    return text;
}

std::string name_after_saving(std::string_view name) {
    Scripted script;
    return json::parse(chrome_text(script.push(name).pop().stop()))["traceEvents"][1]["name"];
}

/// Without what differs from one process to the next.
json portable(json trace) {
    for (json& event : trace["traceEvents"]) {
        EXPECT_EQ(event.erase("pid") + event.erase("tid"), 2U);
        if (event["ph"] == "M") {
            EXPECT_EQ(event["args"].erase("name"), 1U);
        }
    }
    EXPECT_EQ(trace["otherData"].erase("start_unix_ns"), 1U);
    return trace;
}

Trace some_trace() {
    Recording recording;
    for (int i = 0; i < 1000; ++i) {
        TARE_RANGE("range");
    }
    return recording.stop();
}

TEST(Chrome, WritesFormatOne) {
    Scripted script;
    script.pop().at(1'000).push("step").at(1'005).push("mul");
    Scripted::Recorder::link<detail::Kind::forward>({4, 1});
    detail::FlatShapes::record<Scripted::Recorder>(Scripted::Recorder::live(),
                                                   Shaped{{2, 3}, {3, 1}}, 0.5);
    script.at(1'035).pop().mark("loss").at(2'000).push("MulBackward");
    Scripted::Recorder::link<detail::Kind::backward>({4, 1});
    json expected = portable(json::parse(read_file(fixture("trace_format_1.json"))));
    expected["otherData"].erase("range_cost_ns");  // This recording has no calibration.
    EXPECT_EQ(portable(json::parse(chrome_text(script.at(2'500).stop()))), expected);
}

TEST(Chrome, TimesAreExactLongAfterTheStart) {
    constexpr std::int64_t month = 2'592'000'000'000'000;
    Scripted script;
    EXPECT_THAT(chrome_text(script.at(month + 7).push("a").at(month + 37).pop().stop()),
                HasSubstr(R"("ts":2592000000000.007,"dur":0.030)"));
}

TEST(Chrome, ValidTextComesBackUnchanged) {
    std::string name = "\"quoted\" \\ größe 日本 😀 </script>";
    for (char control = 0; control < ' '; ++control) {
        name += control;
    }
    EXPECT_EQ(name_after_saving(name), name);
}

TEST(Chrome, BadUtf8IsReplaced) {
    // A stray continuation, an overlong slash, a surrogate, too large a code, a cut-off character.
    for (const std::string bad :
         {"\x80", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
        std::string expected = "a";
        for (std::size_t i = 0; i < bad.size(); ++i) {
            expected += "\uFFFD";
        }
        EXPECT_EQ(name_after_saving('a' + bad), expected);
    }
}

TEST(Chrome, TheLocaleChangesNothing) {
    struct Commas : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        std::string do_grouping() const override { return "\3"; }
    };
    const Trace trace = some_trace();
    const std::string before = chrome_text(test::data_of(trace));
    const std::locale old = std::locale::global({std::locale::classic(), new Commas});
    const std::string after = chrome_text(test::data_of(trace));
    std::locale::global(old);
    EXPECT_TRUE(before == after);
}

TEST(Save, AnEmptyRecordingIsAValidFile) {
    const Scratch scratch;
    Recording{}.stop().save(scratch / "t.json");
    const json saved = json::parse(read_file(scratch / "t.json"));
    EXPECT_EQ(saved["traceEvents"], json::array());
    EXPECT_EQ(saved["otherData"]["dropped_ranges"], 0);
}

TEST(Save, AMissingFolderOrUnknownFormatIsNamed) {
    const Scratch scratch;
    const Trace trace = some_trace();
    EXPECT_THAT(
        [&] { trace.save(scratch / "none/t.json"); },
        ThrowsMessage<std::runtime_error>(HasSubstr("none/t.json: cannot be written: No such")));
    EXPECT_THAT([&] { trace.save(scratch / "t.txt"); },
                ThrowsMessage<std::runtime_error>(HasSubstr("t.txt: the extension")));
    EXPECT_EQ(scratch.files(), 0);
}

TEST(Save, AFailedWriteKeepsTheOldFileAndTheTrace) {
    const Scratch scratch;
    const std::string path = scratch.write("t.json", "old");
    const Trace trace = some_trace();
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{1000, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    EXPECT_THROW(trace.save(path), std::runtime_error);
    setrlimit(RLIMIT_FSIZE, &usual);
    static_cast<void>(std::signal(SIGXFSZ, handler));

    EXPECT_EQ(read_file(path), "old");
    EXPECT_EQ(scratch.files(), 1);
    trace.save(path);
    EXPECT_EQ(json::parse(read_file(path))["traceEvents"].size(), 1001U);
}

TEST(Save, ALinkStaysALink) {
    const Scratch scratch;
    std::filesystem::create_symlink(scratch.write("real.json", "old"), scratch / "link.json");
    some_trace().save(scratch / "link.json");
    EXPECT_TRUE(std::filesystem::is_symlink(scratch / "link.json"));
    EXPECT_THAT(read_file(scratch / "real.json"), HasSubstr("traceEvents"));
}

}  // namespace
}  // namespace tare::test
