// The page of tare report, in a real browser.

#include <memory>
#include <sstream>

#include "harness/system/files.hpp"
#include "tests/harness/browser.hpp"
#include "tests/harness/commands.hpp"
#include "tests/harness/planted_trace.hpp"

namespace tare::test {
namespace {

using harness::write_file;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The lines of a text, each with single spaces between its words.
std::vector<std::string> tidy_lines(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream in{text};
    for (std::string line; std::getline(in, line);) {
        std::istringstream words{line};
        std::string& tidy = lines.emplace_back();
        for (std::string word; words >> word;) {
            tidy.append(tidy.empty() ? "" : " ").append(word);
        }
    }
    return lines;
}

class ReportPage : public Commands {
protected:
    void SetUp() override {
        if (!Browser::is_installed()) {
            GTEST_SKIP() << "Chromium is not installed";
        }
        page = std::make_unique<Browser>();
        write_file(scratch / "t.json", planted_trace());
    }

    void TearDown() override {
        if (page) {
            EXPECT_THAT(page->errors(), IsEmpty());
        }
    }

    /// Each page has a name of its own, so that the browser is known to have left the one before.
    void open(const std::string& arguments, const std::string& query = "") {
        const std::string name = "page" + std::to_string(++pages_) + ".html";
        const Result result = tare("report " + arguments + " -o " + name);
        ASSERT_EQ(result.status, 0) << result.err;
        page->open("file://" + scratch / name + query);
        page->wait_for("location.pathname.endsWith('" + name +
                       "') && document.readyState == 'complete'");
    }

    void record(const std::string& settings, const std::string& command) const {
        ASSERT_EQ(shell(scratch, "TARE_TRACE=t.tare " + settings + ' ' + command).status, 0);
    }

    [[nodiscard]] std::string text_of(const std::string& selector) const {
        return page->wait_for("seen('" + selector + "')[0]?.innerText");
    }
    [[nodiscard]] std::vector<std::string> texts_of(const std::string& selector) const {
        return page->evaluate("seen('" + selector + "').map(it => it.innerText)");
    }

    /// Every row of a table on the page is a line of the command's output.
    void expect_rows_of(const std::string& command, const std::string& table) const {
        const std::vector<std::string> lines = tidy_lines(tare(command).out);
        const std::vector<std::string> rows = texts_of(table + " tr:has(td)");
        EXPECT_GE(rows.size(), 2U);
        for (const std::string& row : rows) {
            EXPECT_THAT(lines, Contains(tidy_lines(row).at(0)));
        }
    }

    std::unique_ptr<Browser> page;

private:
    int pages_ = 0;
};

TEST_F(ReportPage, TheFirstScreenAndOneClickFindAHotPath) {
    open("t.json");
    // 500 × 200 µs, and 10 ms on the other thread, of 500 × 370 µs + 1.5 ms + 11 ms.
    EXPECT_EQ(text_of("h1"), "hash takes the most time: 110 ms, or 55.7%.");
    EXPECT_EQ(
        page->evaluate("seen('#table tr').at(-1).getBoundingClientRect().bottom < innerHeight"),
        true);
    expect_rows_of("summary t.json", "#table");

    page->click("#hottest");
    EXPECT_THAT(texts_of("#frames .box"), ElementsAre("all", "request", "lookup", "hash"));
    EXPECT_EQ(text_of("#frames .readout"), "hash\ntotal 100 ms (50.6%) · self 100 ms · 500 calls");
    page->evaluate("history.back()");
    page->wait_for("location.search == '' && seen('#frames .box').length > 4");
    EXPECT_EQ(page->evaluate("performance.getEntriesByType('resource').length"), 0);
}

TEST_F(ReportPage, ASearchNarrowsTheTableAndLeadsFromFrameToFrame) {
    open("t.json");
    page->click("#search");
    page->type("HASH");
    EXPECT_THAT(texts_of("#table td:first-child"), ElementsAre("hash", "Total"));
    EXPECT_EQ(text_of("#matches"), "Found in 2 frames: 110 ms (55.7%).");
    page->press("Enter", 13);
    page->press("Enter", 13);
    EXPECT_THAT(texts_of("#frames .box"), ElementsAre("all", "compact", "hash"));

    open("t.json", page->evaluate("location.search"));
    EXPECT_THAT(texts_of("#frames .box"), ElementsAre("all", "compact", "hash"));
    EXPECT_EQ(page->evaluate("document.getElementById('search').value"), "HASH");
    open("t.json", "?zoom=999&name=-1&call=x&search=nothing");
    EXPECT_EQ(text_of("#matches"), "Found in no frame.");
}

TEST_F(ReportPage, TheKeyboardAloneZoomsAndReadsEveryChart) {
    open("t.json");
    const auto focus = [&](const std::string& selector) {
        page->evaluate("seen('" + selector + "')[0].focus()");
    };
    focus("#frames .boxes");
    page->press("ArrowDown", 40);
    page->press("ArrowRight", 39);
    page->press("Enter", 13);
    EXPECT_THAT(texts_of("#frames .box"), ElementsAre("all", "compact", "hash"));
    page->press("Escape", 27);
    EXPECT_THAT(texts_of("#frames .box"), Contains("request"));

    focus(".lane:nth-child(3) svg");
    EXPECT_EQ(text_of("#lanes .readout"), "#2, 0.0000 to 0.0025 s\n100% in no range");
    page->press("End", 35);
    EXPECT_EQ(text_of("#lanes .readout"), "#2, 0.9975 to 1.0000 s\n80% hash · 20% compact");
    focus(".counter svg");
    EXPECT_THAT(text_of("#lanes .readout"), AllOf(HasSubstr("queue"), HasSubstr("\n0 to 1")));
    focus("#histogram svg[role]");
    page->press("End", 35);
    EXPECT_THAT(text_of("#histogram .readout"), HasSubstr("1 call of 9.44 ms to 10.5 ms"));
}

TEST_F(ReportPage, OnAPhoneASpikeLeadsToItsTimelineAndToACommandThatCutsItOut) {
    page->become_phone();
    open("t.json");
    page->tap("#table tr:nth-child(4) a");
    EXPECT_THAT(text_of("#name-view p"), HasSubstr("request has 500 calls"));
    EXPECT_THAT(text_of("#latency .readout"),
                AllOf(HasSubstr("from 0.6000"), HasSubstr("longest 1.87 ms")));
    page->tap("#latency .slow");
    EXPECT_EQ(text_of("#call-view p"),
              "This call began at 0.600000 s, on thread #1, and took 1.87 ms.");
    page->tap("#call-view .box:last-child");
    EXPECT_THAT(text_of("#call-view .readout"),
                HasSubstr("hash\n200 µs (10.7% of the call), from 1.63 ms"));
    EXPECT_THAT(texts_of("#call-view .box"), Contains("read_config"));
    EXPECT_EQ(page->evaluate("document.documentElement.scrollWidth"), 360);
    EXPECT_EQ(page->evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(13, 17, 23)");

    const std::string command = text_of(".command");
    ASSERT_EQ(tare(command.substr(command.find(' '))).status, 0) << command;
    EXPECT_EQ(nlohmann::json::parse(tare("summary slowest.json --format json").out)["calls"], 5);
}

TEST_F(ReportPage, TwoTracesShowARegression) {
    write_file(scratch / "slower.json", planted_trace(300, "decode"));
    open("t.json slower.json");
    EXPECT_THAT(tare("diff t.json slower.json").said(), HasSubstr(text_of("h1")));
    EXPECT_THAT(texts_of("#table tr:has(td)"),
                Contains("hash\t110\t160\t+50.0\t+45.5%\t501\t501\t+50.0"));
    EXPECT_THAT(texts_of("#frames .slower"),
                AllOf(Contains("+50.0% hash"), Contains("new decode")));
    EXPECT_THAT(texts_of("#frames .faster"), Contains("vanished parse"));

    write_file(scratch / "slower.json", planted_trace(300));
    ASSERT_EQ(shell(scratch,
                    "mkdir old new; cp t.json old/1.json; cp t.json old/2.json; cp slower.json new")
                  .status,
              0);
    open("old new");
    page->click("#hottest");
    EXPECT_EQ(
        text_of("#frames .readout"),
        "hash\ntotal 100 ms → 150 ms (+50.0%) · self 100 ms → 150 ms (+50.0%) · 500 → 500 calls");
}

TEST_F(ReportPage, ARealRunHasTheFiguresOfTareSummaryAndItsCallsCauses) {
    record("", in_quotes(TARE_SERVER_PROGRAM) + "requests 2000 return");
    for (const std::string flags : {" --raw", " --from 30ms --to 200ms", ""}) {
        open("t.tare" + flags);
        expect_rows_of("summary t.tare" + flags, "#table");
        EXPECT_THAT(text_of("#frames .readout"),
                    HasSubstr(text_of("#headlines div:nth-child(2) b")));
    }
    EXPECT_THAT(text_of("#headlines"),
                AllOf(HasSubstr("blocked or preempted"), HasSubstr("taken off")));
    page->click("#spike");
    EXPECT_THAT(text_of("#call-view p"), HasSubstr("It was "));
    page->click("#search");
    page->type("reply");
    page->click("#table a");
    EXPECT_THAT(texts_of("#name-view td:nth-child(3)"), Contains("blocked"));
}

TEST_F(ReportPage, ASampledProfileHasItsErrorsAndNoTimeline) {
    record("TARE_MODE=sample", in_quotes(TARE_SERVER_PROGRAM) + "requests 2000 return");
    open("t.tare");
    expect_rows_of("summary t.tare", "#table");
    page->click("#hottest");
    EXPECT_THAT(text_of("#frames .readout"), AllOf(HasSubstr(" ± "), HasSubstr("2,000 calls")));
    EXPECT_THAT(texts_of("#lanes, #calls"), IsEmpty());
    EXPECT_THAT(text_of("#run"), HasSubstr("no timeline"));
}

TEST_F(ReportPage, ItSaysWhatWasFilteredOrLost) {
    ASSERT_EQ(tare("merge t.json -o slow.tare --keep-slow request:1ms").status, 0);
    open("slow.tare");
    EXPECT_THAT(text_of("#headlines .care"), HasSubstr("request from 1.00 ms"));
    expect_rows_of("summary slow.tare", "#table");
    EXPECT_THAT(text_of("#frames .readout"), HasSubstr("total 198 ms"));
    open("slow.tare", "?name=0");
    EXPECT_THAT(text_of("#name-view p"), HasSubstr("The slowest that was kept took 200 µs"));

    write_file(scratch / "cut.json", planted_trace().substr(0, 50'000));
    open("cut.json");
    EXPECT_THAT(text_of("header .warning"), HasSubstr("cut off"));
    EXPECT_THAT(text_of("#headlines"), Not(HasSubstr("Nothing")));
}

TEST_F(ReportPage, NativeFunctionsAreBelowTheirRanges) {
    write_file(scratch / "f.json",
               R"({"traceEvents":[{"name":"step","ph":"X","pid":1,"tid":1,"ts":0,"dur":1000},
        {"name":"copy","cat":"function_sample","ph":"i","s":"t","pid":1,"tid":1,"ts":100,"args":{"stack":"main\nrun\ncopy","cpu_ns":300000}},
        {"name":"run","cat":"function_sample","ph":"i","s":"t","pid":1,"tid":1,"ts":500,"args":{"stack":"main\nrun","cpu_ns":300000}}],
        "otherData":{"tare_format":1,"duration_ns":1000000}})");
    open("f.json");
    EXPECT_THAT(texts_of("#frames .box"), ElementsAre("all", "step", "run", "copy"));
    page->click("#frames .function");
    EXPECT_EQ(text_of("#frames .readout"), "run\ntotal 600 µs (60.0%) · self 300 µs");

    // Both samples lie in this part, and stand for more than its length.
    open("f.json --from 50us --to 550us", "?call=0");
    EXPECT_THAT(texts_of("#call-view tr"), Contains("copy\t1\t300\t50.0"));
}

TEST_F(ReportPage, NamesStayText) {
    const std::string name = "</script><img src=x onerror=alert(1)><!--&amp;";
    write_file(scratch / "<b>'.json", planted_trace(50, name));
    open(R"("<b>'.json")", "?name=0&call=0");
    EXPECT_THAT(text_of("h1"), HasSubstr(name));
    for (const char* const part : {"#table td", "#frames .box", "#call-view .box"}) {
        EXPECT_THAT(texts_of(part), Contains(name)) << part;
    }
    EXPECT_THAT(text_of(".command"), HasSubstr(R"('<b>'\''.json')"));
    EXPECT_EQ(page->evaluate("document.querySelectorAll('img').length"), 0);
}

TEST_F(ReportPage, EveryKindOfTraceGetsOneWhoseNamesAndCallsAllOpen) {
    write_file(scratch / "empty.json", R"({"traceEvents":[]})");
    write_file(
        scratch / "instant.json",
        R"([{"name":"","ph":"X","pid":1,"tid":1,"ts":0,"dur":0},{"name":"","ph":"X","pid":1,"tid":1,"ts":0,"dur":0}])");
    ASSERT_EQ(shell(scratch, "cp '" TARE_FIXTURES "'/*.tare* .; gunzip *.gz").status, 0);
    const std::vector<std::string> traces =
        tidy_lines(shell(scratch, "ls empty.json instant.json *.tare").out);
    EXPECT_GT(traces.size(), 10U);
    for (const std::string& trace : traces) {
        open(trace);
        EXPECT_EQ(
            page->evaluate(R"js([...document.querySelectorAll('template[id^=call]')].every(call => {
                const [, name, number] = call.id.split('-');
                changeView({name, call: number});
                return seen('#call-view .box').length > 0 && !/NaN|undefined|Infinity/.test(document.querySelector('#calls').innerHTML);
            }) && !/NaN|undefined|Infinity/.test(document.body.innerText))js"),
            true)
            << trace;
    }
}

TEST_F(ReportPage, ManyNamesThreadsAndLevelsMakeASmallPageThatReachesThem) {
    const auto open_large = [&](const std::string& shape) {
        record("", in_quotes(TARE_LARGE_PROGRAM) + shape + " 400000");
        open("t.tare --raw");
        EXPECT_LT(
            std::filesystem::file_size(page->evaluate("location.pathname").get<std::string>()),
            3'000'000U)
            << shape;
        EXPECT_THAT(text_of("#frames .readout"),
                    HasSubstr(text_of("#headlines div:nth-child(2) b")))
            << shape;
    };
    open_large("names");
    EXPECT_THAT(text_of("#table"), HasSubstr("500 of 100001 rows"));
    open_large("paths");
    EXPECT_THAT(text_of("#flame"), HasSubstr("too many call paths"));
    open("t.tare", "?search=calls");
    EXPECT_THAT(text_of("#matches"), HasSubstr("Found in no frame"));
    open_large("threads");
    page->click("#all-threads");
    EXPECT_EQ(page->evaluate("seen('.lane:not(.counter) svg').length"), 1000);
    open_large("recursion");
    page->click("#search");
    page->type("bottom");
    page->press("Enter", 13);
    EXPECT_THAT(text_of("#frames .readout"), AllOf(HasSubstr("bottom\n"), HasSubstr("40 calls")));
}

using ReportCommand = Commands;

TEST_F(ReportCommand, BadArgumentsAreNamedAndOverwriteNothing) {
    write_file(scratch / "t.json", planted_trace());
    write_file(scratch / "trace", planted_trace());
    write_file(scratch / "report.html", "older");
    for (const auto& [arguments, cause] : {std::pair{"", "one trace"},
                                           {"t.json t.json t.json", "tare merge"},
                                           {"none.json", "none.json"},
                                           {"trace -o t.json", "web page"},
                                           {"trace -o trace", "both an input and the output"},
                                           {"t.json -o none/report.html", "none/report.html"},
                                           {"t.json --from 5s", "beyond the trace"}}) {
        const Result result = tare(std::string{"report "} + arguments);
        EXPECT_EQ(result.status, 2) << arguments;
        EXPECT_THAT(result.said(), HasSubstr(cause));
    }
    EXPECT_EQ(read_file(scratch / "report.html"), "older");
    EXPECT_EQ(read_file(scratch / "t.json"), read_file(scratch / "trace"));
}

}  // namespace
}  // namespace tare::test
