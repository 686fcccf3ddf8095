#include <cmath>

#include <gmock/gmock.h>

#include "harness/runs/judgement.hpp"
#include "harness/runs/run_reader.hpp"
#include "tests/harness/made_up_run.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using test::entry;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string run_text(const std::string& rows, const std::string& format = "1") {
    return R"({"context": {"tare_format": ")" + format + "\"},\n\"benchmarks\": [" + rows + "]}";
}

std::string row_text(const std::string& more = "", const std::string& name = "f/v/s") {
    return R"({"run_name": ")" + name + R"(", "family_index": 0, "run_type": "iteration",
        "real_time": 2.5, "time_unit": "us", "ranges": 10, "baseline_ns": 2000,
        "overhead_ns": 50, "overhead_lo_ns": 49, "overhead_hi_ns": 51)" +
           more + "}";
}

std::string refusal(const std::string& text) {
    try {
        parse_run(text);
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "accepted";
}

TEST(Reader, OpensFormatOneWhole) {
    const harness::Run run = read_run(test::fixture("run_format_1.json"));
    ASSERT_EQ(run.rows.size(), 4U);
    EXPECT_EQ(run.rows[2].name(), "alloc/read_touch/empty");
    EXPECT_EQ(run.rows[2]["ranges"], 100);
    EXPECT_NEAR(run.rows[2]["page_faults"], 2.9, 0.1);
    EXPECT_EQ(run.rows[2].counters.size(), 31U);
    EXPECT_EQ(run.rows[3].status, Status::unavailable);
    EXPECT_EQ(run.fact(context_key::benchmark_version), "1.7.1");
}

TEST(Reader, ConvertsUnitsAndTakesWhatTheLibraryReallyWrites) {
    const harness::Run run =
        parse_run("\xEF\xBB\xBF" + run_text(row_text(R"(, "p999_ns": NaN, "x": -Infinity)",
                                                     "f/NaN \\\" \x01\xFF/s")));
    const Row& row = run.rows.at(0);
    EXPECT_EQ(row.real_time_ns, 2500);
    EXPECT_EQ(row.variant, "NaN \" \x01\uFFFD");
    EXPECT_TRUE(std::isnan(row.counters.at("p999_ns")));
    EXPECT_TRUE(std::isnan(row.counters.at("x")));
}

TEST(Reader, SaysWhatIsWrong) {
    const std::string whole = run_text(row_text());
    EXPECT_THAT(refusal(" \n"), HasSubstr("empty"));
    EXPECT_THAT(refusal(whole.substr(0, whole.size() - 20)),
                HasSubstr("line 4: the file is cut off"));
    EXPECT_THAT(refusal(whole + "\nDone."), HasSubstr("line 5: this is not valid JSON"));
    EXPECT_THAT(refusal("name,iterations\n"), HasSubstr("not JSON"));
    EXPECT_THAT(refusal("\xFF\xFE{"), HasSubstr("UTF-16"));
    EXPECT_THAT(refusal(R"({"traceEvents": []})"), HasSubstr("a trace"));
    EXPECT_THAT(refusal("[1]"), HasSubstr("not a run"));
    EXPECT_THAT(refusal(R"({"context": {}, "benchmarks": []})"),
                HasSubstr("another Google Benchmark"));
    EXPECT_THAT(refusal(run_text(row_text(), "2")), HasSubstr("format 2"));
    EXPECT_THAT(refusal(run_text("")), HasSubstr("no benchmark"));
    EXPECT_THAT(refusal(run_text(row_text() + ", 3")),
                HasSubstr("benchmark 2: \"run_name\" is missing"));
    EXPECT_THAT(refusal(run_text(row_text(R"(, "max_ns": "1,5")"))), HasSubstr("\"max_ns\""));
    EXPECT_THAT(refusal(run_text(row_text(R"(, "max_ns": 1e999)"))), HasSubstr("too large"));
    EXPECT_THAT(refusal(run_text(row_text("", "plain"))), HasSubstr("FAMILY/VARIANT/SCENARIO"));
    EXPECT_THAT(refusal(std::string(100'000, '[')), HasSubstr("nested more than 64"));
}

TEST(Reader, RefusesEndlessInputAndNamesThePath) {
    EXPECT_THAT([] { read_run("/dev/zero"); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr(
                                                   "/dev/zero: the file is over the limit")));
}

TEST(Repetitions, GiveTheMedianWithAnIntervalThatCoversThemAll) {
    Entry deviation = entry("f/v/s", 999);
    deviation.aggregate = "stddev";
    const Row row =
        make_run({}, {entry("f/v/s", 10), entry("f/v/s", 30), entry("f/v/s", 12), deviation})
            .rows.at(0);
    EXPECT_EQ(row["overhead_ns"], 12);
    EXPECT_EQ(row["overhead_lo_ns"], 9.5);
    EXPECT_EQ(row["overhead_hi_ns"], 30.5);
}

TEST(Repetitions, FallBackOnTheMeanAndFailIfOneFailed) {
    Entry mean = entry("f/v/s", 7);
    mean.aggregate = "mean";
    EXPECT_EQ(make_run({}, {mean}).rows.at(0)["overhead_ns"], 7);
    Entry broken = entry("f/v/s", 0);
    broken.error = "no memory";
    EXPECT_EQ(make_run({}, {entry("f/v/s", 7), broken}).rows.at(0).status, Status::failed);
}

std::vector<std::string> marks(const std::vector<Entry>& entries) {
    const Judgement judgement = judge(make_run({}, entries));
    std::vector<std::string> all;
    for (const JudgedRow& judged : judgement.groups.at(0).rows) {
        all.push_back(judged.within_noise ? "~" : std::to_string(judged.tie));
    }
    return all;
}

TEST(Judgement, ClaimsNoDifferenceInsideTheIntervalOrTheLayoutAllowance) {
    // The baseline is 100 ns a range, so layout is allowed about 1 ns.
    EXPECT_THAT(marks({entry("f/wide/s", 10, 11), entry("f/small/s", 1.2), entry("f/real/s", 2),
                       entry("f/faster/s", -5)}),
                ElementsAre("~", "~", "0", "0"));
}

TEST(Judgement, ClaimsNoDifferenceBelowTheControlsButTheControlCanFail) {
    const std::vector entries{entry("f/control/s", -6), entry("f/a/s", 5), entry("f/b/s", 20)};
    EXPECT_THAT(marks(entries), ElementsAre("0", "~", "0"));
    EXPECT_THAT(judge(make_run({}, entries)).warnings,
                ElementsAre(HasSubstr("f/control/s differs")));
}

TEST(Judgement, CallsTiesTies) {
    EXPECT_THAT(marks({entry("f/a/s", 51), entry("f/b/s", 20), entry("f/c/s", 50),
                       entry("f/d/s", 21), entry("f/e/s", 90)}),
                ElementsAre("2", "1", "2", "1", "0"));
}

TEST(Judgement, ADifferenceThatTheMachinesPaceExplainsIsATie) {
    std::vector entries{entry("f/a/s", 10), entry("f/b/s", 15)};
    EXPECT_THAT(marks(entries), ElementsAre("0", "0"));
    entries[1].counters["baseline_ns"] = 1700;
    EXPECT_THAT(marks(entries), ElementsAre("1", "1"));
}

TEST(Judgement, WarnsOnlyWhenThereIsCause) {
    const auto warnings = [](const std::string& counter, double value) {
        std::vector entries{entry("f/a/s", 1000), entry("f/b/s", 30), entry("f/c/s", 30)};
        entries[0].counters[counter] = value;
        return judge(make_run({}, entries)).warnings;
    };
    EXPECT_THAT(warnings("noise_pct", 5), IsEmpty());
    EXPECT_THAT(warnings("noise_pct", 40), Contains(HasSubstr("too noisy")));
    EXPECT_THAT(warnings("baseline_ns", 1600), Contains(HasSubstr("changed speed")));
    EXPECT_THAT(warnings("known_ns", 950), IsEmpty());
    EXPECT_THAT(warnings("known_ns", 1200), Contains(HasSubstr("found 1000 ns of a known 1200")));
    EXPECT_THAT(warnings("whole_blocks", 0), Contains(HasSubstr("overcharged")));
}

}  // namespace
}  // namespace tare::harness
