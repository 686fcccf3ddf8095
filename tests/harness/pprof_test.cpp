// Profiles saved as .pb.gz, as pprof itself reads them.

#include <map>
#include <sstream>

#include "harness/system/files.hpp"
#include "tests/harness/commands.hpp"
#include "tests/harness/planted_trace.hpp"

namespace tare::test {
namespace {

using harness::write_file;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using Figures = std::map<std::string, std::int64_t>;

class Pprof : public Commands {
protected:
    void SetUp() override {
        if (shell(scratch, "command -v go").status != 0) {
            GTEST_SKIP() << "Go is not installed";
        }
    }

    struct Top {
        Figures flat;
        Figures cumulative;
    };

    /// The figures that are not 0.
    [[nodiscard]] Top top(const std::string& flags) const {
        const Result result =
            shell(scratch, "HOME=$PWD go tool pprof -top -nodefraction=0 " + flags + " t.pb.gz");
        EXPECT_EQ(result.err, "");
        Top top;
        std::istringstream lines{result.out.substr(result.out.find("cum%\n") + 5)};
        for (std::string flat, share, cumulative, name; std::getline(
                 lines >> flat >> share >> share >> cumulative >> share >> std::ws, name);) {
            top.flat[name] = std::stoll(flat);
            top.cumulative[name] = std::stoll(cumulative);
        }
        std::erase_if(top.flat, [](const auto& row) { return row.second == 0; });
        return top;
    }

    [[nodiscard]] Figures summary(const std::string& arguments, const char* key) const {
        Figures figures;
        for (const auto output =
                 nlohmann::json::parse(tare("summary --format json " + arguments).out);
             const auto& row : output["rows"]) {
            if (row[key] != 0) {
                figures[row["name"]] = row[key];
            }
        }
        return figures;
    }
};

TEST_F(Pprof, TopGivesTheFiguresOfTareSummary) {
    const std::string server = in_quotes(TARE_SERVER_PROGRAM) + "requests 200 return";
    const std::string deep_recursion = in_quotes(TARE_LARGE_PROGRAM) + "recursion 50000";
    for (const std::string& command :
         {server, "TARE_MODE=sample " + server, "TARE_KEEP_SLOW=request:20ms " + server,
          deep_recursion, in_quotes(TARE_LARGE_PROGRAM) + "paths 5000"}) {
        SCOPED_TRACE(command);
        ASSERT_EQ(shell(scratch, "TARE_TRACE=t.tare " + command).status, 0);
        ASSERT_EQ(tare("merge t.tare -o t.pb.gz").status, 0);
        const Top corrected = top("-unit=ns");
        EXPECT_EQ(corrected.flat, summary("t.tare", "self_ns"));
        // Flattening joins paths, and so changes which self times the correction stops at zero.
        if (command != deep_recursion) {
            EXPECT_EQ(corrected.cumulative, summary("t.tare", "total_ns"));
        }
        EXPECT_EQ(top("-sample_index=calls").flat, summary("t.tare", "calls"));
        const Top raw = top("-unit=ns -sample_index=raw");
        EXPECT_EQ(raw.flat, summary("t.tare --raw", "self_ns"));
        EXPECT_EQ(raw.cumulative, summary("t.tare --raw", "total_ns"));
    }
}

TEST_F(Pprof, NamesStayAsTheyAreAndWarningsAreComments) {
    const std::string name = "std::vector<int>::at(unsigned long) é";
    write_file(scratch / "t.json", planted_trace(200, name));
    ASSERT_EQ(tare("merge t.json -o t.pb.gz --to 2ms").status, 0);
    EXPECT_EQ(top("-unit=us").cumulative,
              (Figures{{"request", 370}, {name, 100}, {"lookup", 220}, {"hash", 200}}));
    EXPECT_THAT(shell(scratch, "HOME=$PWD go tool pprof -comments t.pb.gz").out,
                HasSubstr("only the part from"));
    EXPECT_THAT(tare("summary t.pb.gz").said(), HasSubstr("for other tools"));
}

TEST_F(Pprof, AProgramSavesOneItselfWithItsSourceLinesAndSoDoesItsChild) {
    ASSERT_EQ(
        shell(scratch, "TARE_TRACE=t.pb.gz " + in_quotes(TARE_SERVER_PROGRAM) + "forked_phases")
            .status,
        0);
    ASSERT_EQ(shell(scratch, "mv t.[0-9]*.pb.gz t.pb.gz").status, 0);
    const Figures calls = top("-lines -sample_index=calls").flat;
    EXPECT_THAT(calls, Contains(testing::Pair("phase0", 10)));
    EXPECT_THAT(calls, Contains(Key(testing::ContainsRegex("^scope .*server_program.cpp:[1-9]"))));
    EXPECT_THAT(top("-unit=ns -sample_index=asynchronous").flat, testing::ElementsAre(Key("span")));
}

TEST_F(Pprof, NativeFunctionsHaveASampleTypeOfTheirOwn) {
    const std::string trace = in_quotes(TARE_FIXTURES "/functions_format_4.tare");
    ASSERT_EQ(tare("merge " + trace + "-o t.pb.gz").status, 0);
    EXPECT_EQ(top("-unit=ns").flat, summary(trace, "self_ns"));
    Figures functions;
    for (const auto output =
             nlohmann::json::parse(tare("summary --format json --group-by function " + trace).out);
         const auto& row : output["rows"]) {
        functions[row["function"]] += row["self_ns"].get<std::int64_t>();
    }
    EXPECT_EQ(top("-unit=ns -sample_index=cpu").flat, functions);
}

}  // namespace
}  // namespace tare::test
