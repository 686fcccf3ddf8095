// Google Benchmark's files, as people really save them.

#include "harness/runs/results.hpp"

#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "harness/runs/json_document.hpp"
#include "harness/runs/platform.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string json_of(const std::string& rows, const std::string& context = "") {
    return R"({"context": {)" + context + "},\n\"benchmarks\": [" + rows + "]}";
}

std::string row(const std::string& name, const std::string& more = "") {
    return R"({"name": ")" + name + R"(", "real_time": 2.5, "time_unit": "us")" + more + "}";
}

std::string csv_of(const std::string& rows) {
    return "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
           "error_occurred,error_message,\"n\"\n" +
           rows;
}

/// "a=2500 a.mean=2500 b!why"
std::string outline(const std::string& text) {
    std::ostringstream out;
    try {
        for (const Entry& entry : parse_results(text).entries) {
            out << (out.tellp() > 0 ? " " : "") << entry.name
                << (entry.aggregate.empty() ? "" : ".") << entry.aggregate;
            if (entry.error.empty()) {
                out << '=' << entry.real_time_ns;
            } else {
                out << (entry.is_skipped ? '?' : '!') << entry.error;
            }
        }
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return out.str();
}

TEST(Json, TakesWhatTheLibraryReallyWrites) {
    const Entry entry =
        parse_results(
            json_of(row("NaN \\\" \x01\xFF",
                        R"(, "a": NaN, "b": -Infinity, "c": inf, "real_time": 42, "name": 1)")))
            .entries.at(0);
    EXPECT_EQ(entry.name, "NaN \" \x01\uFFFD");
    EXPECT_EQ(entry.real_time_ns, 2500);
    EXPECT_TRUE(std::isnan(entry.counters.at("a")) && std::isnan(entry.counters.at("b")) &&
                std::isnan(entry.counters.at("c")));
}

TEST(Json, LogLinesAroundItChangeNothing) {
    EXPECT_EQ(outline("[info] {starting} \"now\n" + json_of(row("a")) + "\n[info] done }"),
              "a=2500");
}

TEST(Json, OldFilesShowAggregatesOnlyByTheirNames) {
    EXPECT_EQ(outline(json_of(row("a") + ',' + row("a_mean") + ',' + row("a_stddev") + ',' +
                              row("running_mean"))),
              "a=2500 a.mean=2500 a.stddev=2500 running_mean=2500");
}

TEST(Json, ErrorsAndSkipsHaveNoTime) {
    EXPECT_EQ(outline(json_of(row("a", R"(, "error_occurred": true, "error_message": "x")") + ',' +
                              row("b", R"(, "skipped": true, "skip_message": "y")") +
                              R"(, {"name": "c_RMS", "rms": 1})")),
              "a!x b?y");
}

TEST(Json, NamesakesAreNumberedAndReported) {
    const std::string text =
        json_of(row("a", R"(, "family_index": 0, "repetition_index": 0)") + ',' +
                row("a", R"(, "family_index": 1, "repetition_index": 0)"));
    EXPECT_EQ(outline(text), "a=2500 a #2=2500");
    EXPECT_THAT(parse_results(text).warnings, ElementsAre(HasSubstr("duplicate name \"a\"")));
}

TEST(Csv, ASpreadsheetsCopyGivesTheSame) {
    for (const std::string& text :
         {"Run on (2 X 1 MHz CPU s)\nLoad Average: 1, 2\n" +
              csv_of("\"a,\"\"b\",9,1234.5,1,us,,,,,,0\n\"c\",,,,,,,,true,\"x\"\n"),
          csv_of("\"a,\"\"b\",9,\"1,234.5\",1,us,,,,,,0\r\n,,,,\r\nc,,,,,,,,TRUE,x,"),
          std::string{"Title;;\n\nName;real_time;time_unit;error_occurred;error_message\n\"a,"
                      "\"\"b\";1.234,5;us;;\nc;;;TRUE;x\n"},
          std::string{"name\treal_time\ttime_unit\terror_occurred\terror_message\r\"a,\"\"b\"\t1."
                      "2345E+03\tus\t\t\rc\t\t\ttrue\tx\r"}}) {
        EXPECT_EQ(outline(text), "a,\"b=1.2345e+06 c!x") << text;
    }
}

TEST(Csv, AggregatesAndFitsAreNoSamples) {
    EXPECT_EQ(outline(csv_of("a,9,1,1,ns,,,,,,0\na_mean,2,1,1,ns,,,,,,0\na_stddev,2,0,0,ns,,,,,,"
                             "0\na_cv,2,0,0,,,,,,,-nan\n"
                             "a_max,2,3,3,ns,,,,,,0\na_large,9,5,5,ns,,,,,,0\na_BigO,,1,1,N,,,,,"
                             "\na_RMS,,1,1,,,,,,\n")),
              "a=1 a.mean=1 a.stddev=0 a.cv=0 a.max=3 a_large=5");
}

TEST(Csv, ARowWithNoTimeStays) {
    EXPECT_EQ(outline(csv_of("a,9,,4,ns,,,,,,0\nb,9,1,1,ns,,,,,,0\n")), "a=nan b=1");
}

TEST(Csv, AColumnThatSomeoneAddedIsIgnoredWhateverItLooksLike) {
    for (const std::string added :
         {"8e26e2a", "12e4567", "3109427", "2026-01-05", "5.1.2026", "-"}) {
        EXPECT_EQ(outline("commit,name,real_time,time_unit\n" + added + ",a,1.5,ns\n"), "a=1.5");
    }
}

TEST(Csv, WholeRowsOfACutOffFileLoad) {
    const std::string text = csv_of("a,9,1,1,ns,,,,,,0\nb,9,12,1,n");
    EXPECT_EQ(outline(text), "a=1");
    EXPECT_THAT(parse_results(text).warnings, ElementsAre(HasSubstr("from line 3")));
}

TEST(Results, BothFormatsNameOneMachineAlike) {
    const Results csv =
        parse_results("Run on (2 X 9 MHz CPU s)\nCPU Caches:\n  L1 Data 48 KiB (x2)\n" +
                      csv_of("a,9,1,1,ns,,,,,,0\n"));
    const Results json = parse_results(
        json_of(row("a"), R"("num_cpus": 2, "caches": [{"level": 1, "size": 49152}])"));
    EXPECT_EQ(machine_of(csv.context), "2 CPUs with L1 48 KiB");
    EXPECT_EQ(machine_of(json.context), machine_of(csv.context));
}

TEST(Results, BadInputGetsItsPlaceAndCause) {
    const std::string whole = json_of(row("a"));
    for (const auto& [text, cause] : std::map<std::string, std::string>{
             {" \n", "matches no benchmark"},
             {"log\n" + whole.substr(0, whole.size() - 9), "line 3: the file is cut off"},
             {json_of("hello"), "line 2: this is not valid JSON"},
             {json_of("{\n\"real_time\": 7,06e+00,\n}"),
              "line 3: this number is written for a locale"},
             {whole + whole, "more than one run"},
             {"some notes\n", "not Google Benchmark's JSON or CSV"},
             {R"({"traceEvents": []})", "a trace"},
             {"[1]", "not a run"},
             {json_of(row("a"), R"("tare_format": "4")"), "format 4"},
             {json_of(""), "no benchmark"},
             {json_of(row("a") + ", 3"), "benchmark 2: \"name\" is missing"},
             {json_of(row("a", R"(, "x": 1e999)")), "too large"},
             {std::string(100'000, '['), "nested more than 64"},
             {csv_of("a,9,fast,1,ns,,,,,,0\n"), "line 2: \"fast\" is not a number"},
             {csv_of("a,9,1,1,h,,,,,,0\n"), "line 2: \"h\" is not a time unit"},
             {csv_of("a,9,5,258,3,835,ns,,,,,,0\n"), "line 2: the row has more fields"},
             {"name;real_time;time_unit\na;1.234;ns\n",
              "line 2: \"1.234\" could be read two ways"}}) {
        EXPECT_THAT(outline(text), HasSubstr(cause));
    }
}

TEST(Results, EndlessInputIsRefusedByName) {
    EXPECT_THAT([] { read_results("/dev/zero"); },
                testing::ThrowsMessage<std::runtime_error>(
                    HasSubstr("/dev/zero: the file is over the limit")));
}

TEST(Results, MoreValuesThanAnyRunHasAreRefusedBeforeTheyFillMemory) {
    std::string text = "[";
    for (std::size_t count = 0; count < max_json_values; ++count) {
        text += "[],";
    }
    EXPECT_THAT(outline(text + "[]]"), HasSubstr("over the limit of 3 million values"));
}

// Any other exception, a crash or a hang fails. TARE_FUZZ_ROUNDS makes it longer.
TEST(Results, DamagedFilesLoadOrAreRefused) {
    const std::array seeds{
        test::read_file(test::fixture("run_format_1.json")),
        json_of(row("a") + ',' + row("a_mean"), R"("caches": [{"level": 1, "size": 2}])"),
        "  L1 Data 48 KiB\nRun on (2 X\n" + csv_of("\"a\"\"\n\",9,1.5,1,ns,,,,,,0\nb_mean,2,\"1,"
                                                   "000\",1,ns,,,,,,nan\nc,,,,,,,,true,x\n"),
        std::string{"name;real_time;time_unit\na;1.234,5;ns\nb;-,5;s\n"}};
    const std::array<std::string, 16> pieces{
        "",  "[",  "{}", "}",    "\"",   "-",  ",",    ".",
        ";", "\n", "\r", "9e99", "null", "\\", "\xFF", std::string(1, '\0')};
    const char* const asked = std::getenv("TARE_FUZZ_ROUNDS");
    const int rounds = asked != nullptr ? std::stoi(asked) : 20'000;
    std::mt19937 random{1};
    int loaded = 0;
    for (int round = 0; round < rounds; ++round) {
        std::string text = seeds.at(random() % seeds.size());
        for (auto edits = 1 + random() % 3; edits > 0; --edits) {
            text.replace(random() % text.size(), random() % 6, pieces.at(random() % pieces.size()));
        }
        try {
            loaded += parse_results(text).entries.empty() ? 0 : 1;
        } catch (const std::runtime_error& error) {
            ASSERT_STRNE(error.what(), "");
        }
    }
    EXPECT_TRUE(loaded > rounds / 20 && loaded < rounds * 9 / 10) << loaded;
}

}  // namespace
}  // namespace tare::harness
