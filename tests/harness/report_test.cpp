#include <cmath>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/report/markdown.hpp"
#include "harness/report/records.hpp"
#include "harness/report/run_report.hpp"
#include "harness/report/text.hpp"
#include "harness/runs/results.hpp"
#include "tests/harness/made_up_run.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Report report_of(const Table& table) { return {{}, {table}, {}, {}}; }

std::string text_of(const Run& run) { return render_text(make_report(run, judge(run)), false); }

TEST(Figures, HaveThreeSignificantDigits) {
    EXPECT_EQ(format_figure(23.44), "23.4");
    EXPECT_EQ(format_figure(12'345), "12300");
    EXPECT_EQ(format_figure(99.97), "100");
    EXPECT_EQ(format_figure(-1.005e-1), "-0.10");
    EXPECT_EQ(format_figure(-0.001), "0.00");
    EXPECT_EQ(format_figure(0), "0");
    EXPECT_EQ(format_figure(NAN), "-");
}

TEST(Text, LinesUpDecimalsAndGroupsHeadings) {
    const Table table{"title",
                      {{"name"}, {"µs", "time"}, {"max", "time"}},
                      {{{"a", 1.5, 250.0}}, {{"long", 120.0, Below{0.01}}}, {{"b"}, "not here"}}};
    EXPECT_EQ(render_text(report_of(table), false),
              "title\n"
              "      ---- time ----\n"
              "name      µs     max\n"
              "a       1.50  250\n"
              "long  120      <0.01\n"
              "b     not here\n\n");
}

TEST(Text, HasColourOnlyOnRequest) {
    const Report report = report_of({"title", {{"name"}}, {{{"\x1b[2J"}}}});
    EXPECT_THAT(render_text(report, false), Not(HasSubstr("\x1b")));
    EXPECT_THAT(render_text(report, true), HasSubstr("\x1b[1mtitle"));
    EXPECT_THAT(render_text(report, true), HasSubstr("\\x1b[2J"));
}

TEST(Formats, UsersTextStaysText) {
    const std::string name = "=a|<int>*\"\n";
    const Table table{"t", {{"name"}, {"ns"}}, {{{name, NAN}}}};
    EXPECT_THAT(render_markdown(report_of(table)), HasSubstr(R"(| =a\|\<int\>\*"\\x0a | - |)"));
    EXPECT_EQ(render_csv(table), "name,ns\n\"'=a|<int>*\"\"\n\",\n");
    EXPECT_EQ(nlohmann::json::parse(render_json(table, {}))["rows"][0],
              (nlohmann::json{{"name", name}, {"ns", nullptr}}));
}

TEST(RunReport, ALoneRowIsShownBesideItsOwnBaseline) {
    Entry lone = test::entry("ladder/tare/lstm", 23.4);
    lone.counters["baseline_p99_ns"] = 7770;
    const std::string text = text_of(make_run({{"tare_baseline/ladder", "no_profiler"}}, {lone}));
    EXPECT_THAT(
        text,
        HasSubstr("ladder on lstm: an iteration is 10 ranges and takes 1.00 µs with no_profiler"));
    EXPECT_THAT(text, ContainsRegex("\n\\(no_profiler\\) +- +7.77 "));
    EXPECT_THAT(text, ContainsRegex("\ntare +23.4 +0.50 "));
}

TEST(RunReport, RowsWithoutFiguresGiveTheirReasons) {
    Entry broken = test::entry("alloc/lazy/empty", 0);
    broken.error = "dropped 5";
    const std::string text =
        text_of(make_run({{"tare_unavailable/alloc/huge_pages/empty", "switched off"}}, {broken}));
    EXPECT_THAT(text, ContainsRegex("lazy +FAILED: dropped 5"));
    EXPECT_THAT(text, ContainsRegex("huge_pages +cannot run here: switched off"));
}

TEST(RunReport, TheReferenceRunFitsTheTerminal) {
    std::istringstream lines{text_of(read_run(test::fixture("../../results/reference.json")))};
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
        EXPECT_LE(std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80; }), 120)
            << line;
    }
    EXPECT_GT(count, 200);
}

}  // namespace
}  // namespace tare::harness
