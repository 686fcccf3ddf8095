#include <cmath>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "profiler/render/format.hpp"

namespace tare::harness {
namespace {

using testing::HasSubstr;
using testing::Not;

Report report_of(const Table& table) { return {{}, {table}, {}, {}}; }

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

}  // namespace
}  // namespace tare::harness
