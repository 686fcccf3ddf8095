#include <string>
#include <tuple>
#include <vector>

#include "profiler/analysis/student.hpp"
#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

/// tare diff and tare slowest.
class Questions : public Commands {
protected:
    /// A name, its start and its length in microseconds, and its thread.
    using Call = std::tuple<std::string, int, int, int>;

    void write_trace(const std::string& file, const std::vector<Call>& calls) const {
        json events = json::array();
        for (const auto& [name, start, length, thread] : calls) {
            events.push_back({{"ph", "X"},
                              {"name", name},
                              {"ts", start},
                              {"dur", length},
                              {"pid", 1},
                              {"tid", thread}});
        }
        static_cast<void>(scratch.write(file, events.dump()));
    }

    [[nodiscard]] json answer(const std::string& arguments) const {
        const Result result = tare(arguments + " --format json");
        EXPECT_EQ(result.status, 0) << result.err;
        return json::parse(result.out);
    }

    /// Each row's values of `keys`, with spaces between.
    [[nodiscard]] std::vector<std::string> rows(const std::string& arguments,
                                                const std::vector<const char*>& keys) const {
        std::vector<std::string> all;
        for (const json output = answer(arguments); const json& row : output["rows"]) {
            std::string& text = all.emplace_back();
            for (const char* key : keys) {
                text += text.empty() ? "" : " ";
                text += row.at(key).is_string() ? row[key].get<std::string>() : row[key].dump();
            }
        }
        return all;
    }

    void write_both_sides() const {
        write_trace(
            "a.json",
            {{"main", 0, 100, 1}, {"parse", 0, 10, 1}, {"gone", 10, 30, 1}, {"same", 50, 5, 1}});
        write_trace("b.json", {{"main", 0, 160, 1},
                               {"parse", 0, 40, 1},
                               {"parse", 40, 40, 1},
                               {"same", 80, 5, 1},
                               {"fresh", 90, 18, 1},
                               {"same", 91, 1, 1}});
    }

    void write_requests(const std::string& file) const {
        write_trace(file, {{"serve", 0, 1000, 1},
                           {"request", 10, 50, 1},
                           {"request", 100, 300, 1},
                           {"query", 110, 100, 1},
                           {"request", 120, 20, 1},
                           {"log", 220, 10, 1},
                           {"query", 250, 120, 1},
                           {"request", 500, 90, 2}});
    }
};

TEST_F(Questions, DiffPutsTheLargestChangeFirstWithNewAndVanishedNames) {
    write_both_sides();
    EXPECT_THAT(rows("diff a.json b.json",
                     {"name", "base_calls", "new_calls", "base_self_ns", "new_self_ns"}),
                ElementsAre("parse 1 2 10000 80000", "gone 1 0 30000 0", "fresh 0 1 0 17000",
                            "main 1 1 55000 57000", "same 1 2 5000 6000"));
    const std::string text = tare("diff a.json b.json").said();
    EXPECT_THAT(
        text,
        HasSubstr("from 100 µs to 160 µs (+60.0%). The largest change is in parse: 70.0 µs more."));
    EXPECT_THAT(text, testing::ContainsRegex("gone .* vanished .*\nfresh .* new "));
    EXPECT_THAT(tare("diff a.json b.json --format markdown").out, HasSubstr("\n| parse | 1 | 2 |"));
}

TEST_F(Questions, ALongRunsSummaryStillShowsItsShortCalls) {
    write_trace("t.json", {{"main", 0, 600'000'000, 1}, {"step", 5, 2, 1}});
    EXPECT_THAT(tare("summary t.json").out,
                testing::ContainsRegex("mean µs.*\nstep .* 2.00 +2.00 +2.00 +2.00\n"));
}

TEST_F(Questions, DiffTakesTheOptionsOfASummary) {
    write_both_sides();
    EXPECT_THAT(rows("diff a.json b.json --tree", {"depth", "name", "base_calls", "new_calls"}),
                ElementsAre("0 main 1 1", "1 parse 1 2", "1 gone 1 0", "1 fresh 0 1", "2 same 0 1",
                            "1 same 1 1"));
    EXPECT_THAT(
        rows("diff a.json b.json --sort p50 --limit 1", {"name", "base_p50_ns", "new_p50_ns"}),
        ElementsAre("main 100000 160000"));
    EXPECT_THAT(rows("diff a.json b.json --group-by thread --sort name --limit 1 --intervals",
                     {"name", "thread", "new_corrected_self_ns"}),
                ElementsAre("fresh #1 null"));
    EXPECT_THAT(tare("diff a.json").said(), HasSubstr("takes two traces"));
    EXPECT_THAT(tare("diff a.json none.json").said(), HasSubstr("none.json"));
}

TEST(Student, GivesThePublishedQuantiles) {
    for (const auto& [freedom, bound] :
         {std::pair{1, 12.706}, {2, 4.303}, {3, 3.182}, {8, 2.306}, {29, 2.045}}) {
        EXPECT_NEAR(detail::student_bound(0.05, freedom), bound, 0.001);
    }
    EXPECT_NEAR(detail::student_bound(0.001, 4), 8.610, 0.001);
}

TEST_F(Questions, WithSeveralTracesASideADiffSaysWhichChangesAreBeyondChance) {
    for (const std::string side : {"a", "b"}) {
        std::filesystem::create_directory(scratch / side);
        const int added = side == "b" ? 1 : 0;
        for (const int run : {0, 1, 2}) {
            std::vector<Call> calls{{"noisy", 0, 1000 + 500 * run + 200 * added, 1},
                                    {"steady", 5000, 1000 + 10 * run + 100 * added, 1},
                                    {"seldom", 9000, 30, 1}};
            calls.resize(run == 0 ? 3 : 2);
            write_trace(side + '/' + std::to_string(run) + ".json", calls);
        }
    }
    static_cast<void>(scratch.write("a/notes.txt", "no trace"));
    const std::vector keys{"name", "base_self_ns", "new_self_ns", "beyond_chance"};
    EXPECT_THAT(rows("diff a b", keys),
                ElementsAre("noisy 1500000 1700000 false", "steady 1010000 1110000 true",
                            "seldom 10000 10000 false"));
    EXPECT_EQ(rows("diff --before a/*.json --after b/*.json --tree", keys), rows("diff a b", keys));
    EXPECT_THAT(tare("diff a b").said(),
                HasSubstr("One change is beyond chance, in steady: 100 µs more."));
    // One run is taken to vary as the other side's do.
    EXPECT_THAT(rows("diff a/0.json b --limit 2", {"name", "beyond_chance"}),
                ElementsAre("noisy false", "steady true"));
    EXPECT_THAT(tare("diff --before a a/0.json --after b").err, HasSubstr("is given twice"));
    EXPECT_THAT(tare("diff a .").err, HasSubstr("holds no trace"));
}

TEST_F(Questions, SlowestSaysWhenWhereUnderWhatAndWhichChildrenTookTheTime) {
    write_requests("t.json");
    EXPECT_THAT(
        rows("slowest t.json request", {"start_ns", "duration_ns", "self_ns", "thread", "parents"}),
        ElementsAre("100000 300000 70000 #1 serve", "500000 90000 90000 #2 ",
                    "10000 50000 50000 #1 serve", "120000 20000 20000 #1 serve > request > query"));
    EXPECT_EQ(answer("slowest t.json request")["rows"][0]["children"], json::parse(R"([
        {"name": "query", "calls": 2, "total_ns": 220000}, {"name": "log", "calls": 1, "total_ns": 10000}])"));
    EXPECT_THAT(rows("slowest t.json request --sort self --limit 2", {"start_ns"}),
                ElementsAre("500000", "100000"));
    EXPECT_THAT(tare("slowest t.json request --sort self").said(),
                HasSubstr("The one with the most self time took 90.0 µs."));
    EXPECT_THAT(rows("slowest t.json request --group-by thread", {"start_ns"}),
                ElementsAre("100000", "500000"));
    EXPECT_THAT(rows("slowest t.json request --tree", {"start_ns"}),
                ElementsAre("100000", "500000", "120000"));
}

TEST_F(Questions, TheCommandThatSlowestPrintsCutsOutTheWorstCall) {
    const std::string file = "it's a $trace.json";
    write_requests(file);
    static_cast<void>(scratch.write("slowest.json", "to be kept"));
    const std::string asked = R"(slowest "it's a \$trace.json" request)";
    const std::string command = answer(asked)["command"];
    EXPECT_THAT(tare(asked).out, HasSubstr("\n  " + command + '\n'));
    ASSERT_EQ(tare(command.substr(5)).said(), "");
    EXPECT_EQ(read_file(scratch / "slowest.json"), "to be kept");
    EXPECT_THAT(rows("summary slowest-2.json --sort name", {"name", "total_ns"}),
                ElementsAre("log 10000", "query 220000", "request 300000", "serve 300000"));
}

TEST_F(Questions, SlowestSaysWhatThereIsInPlaceOfANameWithNoCalls) {
    write_requests("t.json");
    for (const char* typed : {"reqeust", "REQUEST", "req"}) {
        const Result result = tare(std::string{"slowest t.json "} + typed);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(R"(The nearest: "request")"));
    }
    EXPECT_THAT(tare("slowest t.json").said(), HasSubstr("a trace and a name"));
    EXPECT_THAT(tare("slowest " + in_quotes(fixture("sampled_format_1.tare")) + "fib").said(),
                HasSubstr("has no single calls"));
}

TEST_F(Questions, TheLuaExampleCountsEveryCallThroughErrorsAndTailCalls) {
    if (std::string_view{TARE_PROFILE_LUA}.empty()) {
        GTEST_SKIP() << "Lua 5.4 is not installed";
    }
    static_cast<void>(scratch.write("s.lua", R"(local function leaf(n) return n end
        local function tail(n) return leaf(n) end
        local function fails(n) local kept = tail(n); error(kept) end
        local function middle(n) fails(n) end
        load(function() error() end); leaf(0)
        for n = 1, 1000 do assert(not pcall(middle, n)); coroutine.wrap(leaf)(n) end
        error("the end"))"));
    EXPECT_THAT(shell(scratch, "TARE_TRACE=t.tare " + in_quotes(TARE_PROFILE_LUA) + "s.lua").said(),
                HasSubstr("the end"));
    EXPECT_THAT(rows("summary t.tare --tree --sort name", {"depth", "name", "calls", "line"}),
                testing::IsSupersetOf({"1 assert 1000 null", "1 leaf 1 1", "1 pcall 1000 null",
                                       "2 s.lua:4 1000 4", "3 fails 1000 3", "4 error 1000 null",
                                       "4 leaf 1000 1", "4 tail 1000 2"}));
    const json summary = answer("summary t.tare");
    EXPECT_THAT(summary["warnings"], testing::IsEmpty());
    EXPECT_GT(summary["counters"][0]["max"], 10'000);
}

TEST_F(Questions, AnAsynchronousSpanThatGrewMostLeadsADiff) {
    const auto write = [&](const char* file, int parse_us, int fetch_us) {
        static_cast<void>(
            scratch.write(file, json{{{"ph", "X"}, {"name", "parse"}, {"ts", 0}, {"dur", parse_us}},
                                     {{"ph", "b"}, {"name", "fetch"}, {"id", 1}, {"ts", 0}},
                                     {{"ph", "e"}, {"name", "fetch"}, {"id", 1}, {"ts", fetch_us}}}
                                    .dump()));
    };
    write("a.json", 1000, 100'000);
    write("b.json", 990, 5'000'000);
    EXPECT_THAT(rows("diff a.json b.json", {"name", "new_total_ns"}),
                ElementsAre("fetch 5000000000", "parse 990000"));
    EXPECT_THAT(tare("diff a.json b.json").said(),
                HasSubstr("The largest change is in fetch: 4.90 s more"));
}

TEST_F(Questions, EveryCommandGivesCorrectedTimesUnlessItIsToldNotTo) {
    static_cast<void>(scratch.write("t.json", R"({"traceEvents":[
        {"ph":"X","name":"outer","pid":1,"tid":1,"ts":0.000,"dur":1.000,"tare_ns":75},
        {"ph":"X","name":"empty","pid":1,"tid":1,"ts":0.100,"dur":0.027,"tare_ns":25}],
        "otherData":{"tare_format":1,"duration_ns":4000,"range_cost_ns":50,"calibration":{"events":32,"probes_ns":800}}})"));
    EXPECT_THAT(rows("summary t.json", {"name", "self_ns", "total_ns", "within_uncertainty"}),
                ElementsAre("outer 923 925 false", "empty 2 2 true"));
    EXPECT_THAT(rows("summary t.json --raw", {"self_ns"}), ElementsAre("973", "27"));
    EXPECT_THAT(rows("summary t.json --intervals", {"corrected_self_ns", "self_ns"}),
                ElementsAre("923 973", "2 27"));
    EXPECT_THAT(rows("diff t.json t.json --sort name", {"new_self_ns"}), ElementsAre("2", "923"));
    EXPECT_THAT(rows("diff t.json t.json --sort name --raw", {"new_self_ns"}),
                ElementsAre("27", "973"));
    EXPECT_THAT(rows("slowest t.json outer", {"duration_ns", "self_ns"}), ElementsAre("925 923"));
    EXPECT_THAT(rows("slowest t.json outer --raw", {"duration_ns"}), ElementsAre("1000"));
    EXPECT_THAT(tare("slowest t.json outer").out, HasSubstr("--from 0ns --to 1000ns"));
    const std::string text = tare("summary t.json").said();
    EXPECT_THAT(text, testing::ContainsRegex("\nempty +1 +0.2 +[?] "));
    EXPECT_THAT(text, HasSubstr("Sampling (TARE_MODE=sample) can tell more"));
    EXPECT_THAT(
        text,
        HasSubstr("The run took 4.00 µs. Its thread was outside all ranges for 3.00 µs (75.0%)."));
    write_both_sides();
    EXPECT_THAT(tare("diff a.json t.json").said(), HasSubstr("only one trace has a calibration"));
}

}  // namespace
}  // namespace tare::test
