// tare merge, and tare summary over several traces.

#include <set>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/shell.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Ranks : public testing::Test {
protected:
    [[nodiscard]] Result tare(const std::string& arguments) const {
        return shell(scratch, in_quotes(TARE_COMMAND) + arguments);
    }

    /// As PyTorch writes one: it computes, and then waits for the others until 1,000 µs.
    void write_rank(int rank, int compute_us, std::int64_t start_s = 0) const {
        const auto event = [](const char* phase, const char* name, int at, json rest) {
            rest.update({{"ph", phase},
                         {"name", name},
                         {"cat", "cpu_op"},
                         {"pid", 7},
                         {"tid", 7},
                         {"ts", at}});
            return rest;
        };
        const json trace{
            {"distributedInfo", {{"rank", rank}}},
            {"baseTimeNanoseconds", (1'798'172'000 + start_s) * 1'000'000'000},
            {"traceEvents",
             {event("X", "compute", 0, {{"dur", compute_us}, {"args", {{"Ev Idx", rank}}}}),
              event("s", "link", 0, {{"id", 1}}),
              event("X", "all_reduce", compute_us, {{"dur", 1000 - compute_us}}),
              event("f", "link", compute_us, {{"id", 1}, {"bp", "e"}})}}};
        static_cast<void>(scratch.write(std::to_string(rank) + ".json", trace.dump()));
    }

    [[nodiscard]] std::vector<json> merged(const char* phase, const char* name) const {
        std::vector<json> found;
        std::ranges::copy_if(
            json::parse(read_file(scratch / "job.json")).at("traceEvents").get<std::vector<json>>(),
            std::back_inserter(found),
            [&](const json& event) { return event["ph"] == phase && event["name"] == name; });
        return found;
    }

    [[nodiscard]] std::vector<std::string> lanes() const {
        const std::vector<json> named = merged("M", "process_name");
        std::vector<std::string> names(named.size());
        std::ranges::transform(named, names.begin(),
                               [](const json& event) { return event["args"]["name"]; });
        return names;
    }

    Scratch scratch;
};

TEST_F(Ranks, EqualPidsAndFlowIdsStayApartAtTheRightOffset) {
    write_rank(10, 100, 10);
    write_rank(2, 100);
    const Result result = tare("merge 10.json 2.json -o job.json");
    ASSERT_EQ(result.status, 0);
    EXPECT_EQ(result.said(), "");
    EXPECT_THAT(lanes(), ElementsAre("rank 2", "rank 10"));
    const std::vector<json> computes = merged("X", "compute");
    EXPECT_NE(computes.at(0)["pid"], computes.at(1)["pid"]);
    EXPECT_EQ(computes[0]["ts"], 0);
    EXPECT_EQ(computes[1]["ts"], 10'000'000);
    EXPECT_EQ(computes[1]["cat"], "cpu_op");
    EXPECT_EQ(computes[1]["args"]["Ev Idx"], 10);
    for (const char* phase : {"s", "f"}) {
        std::multiset<std::pair<int, int>> ends;
        for (const json& end : merged(phase, "link")) {
            ends.emplace(end["id"], end["pid"]);
        }
        EXPECT_THAT(ends, ElementsAre(std::pair{1, 1}, std::pair{2, 2})) << phase;
    }
}

TEST_F(Ranks, TheSummaryPointsAtTheSlowRankAndNotAtThoseThatWait) {
    for (const int rank : {0, 1, 2, 3}) {
        write_rank(rank, rank == 2 ? 900 : 300 + rank);
    }
    const Result text = tare("summary ?.json");
    EXPECT_THAT(text.said(), StartsWith("The likely straggler is rank 2: it spent 900 µs in "
                                        "compute, against a median of 301 µs"));
    EXPECT_THAT(text.out, ContainsRegex("\ncompute +1 [^\n]*\ncompute +2 +2.99 "));
    ASSERT_EQ(tare("merge ?.json -o job.json.gz").status, 0);
    const json summary = json::parse(tare("summary job.json.gz --group-by rank --format json").out);
    EXPECT_EQ(summary["straggler"], 2);
    EXPECT_EQ(summary["rows"].size(), 8U);
    EXPECT_EQ(summary["rows"][2]["rank"], 2);
    EXPECT_EQ(summary["rows"][2]["self_ns"], 900'000);
    EXPECT_THAT(tare("summary 0.json 1.json 3.json").out, StartsWith("No rank stands out."));
    EXPECT_THAT(tare("summary ?.json --group-by name --format csv").out,
                HasSubstr("\ncompute,4,1804000,"));
}

TEST_F(Ranks, FilesWithNoRankOrTheSameOneAreToldApartByName) {
    write_rank(0, 100);
    const Result result = shell(
        scratch,
        R"(cp 0.json again.json; echo '[{"ph":"X","name":"a","ts":5,"dur":1},{"ph":"C","ts":5}]' >bare.json; )" +
            in_quotes(TARE_COMMAND) + "merge 0.json again.json bare.json -o job.json");
    EXPECT_THAT(lanes(), ElementsAre("bare.json", "rank 0 (0.json)", "rank 0 (again.json)"));
    EXPECT_THAT(result.err,
                ContainsRegex("bare.json does not say when it began.*does not read: 1"));
}

TEST_F(Ranks, OneInputIsConvertedAndBadUsageLosesNothing) {
    const std::string ours = in_quotes(fixture("trace_format_1.json"));
    EXPECT_EQ(tare("merge " + ours + "-o t.json").status + tare("merge t.json -o t.folded").status,
              0);
    EXPECT_THAT(read_file(scratch / "t.folded"), HasSubstr("step;mul 30\n"));
    for (const auto& [arguments, cause] : {std::pair{"t.json none.json -o t.folded", "none.json"},
                                           {"t.json -o ./t.json", "both an input and the output"},
                                           {"t.json t.json -o job.json", "given twice"},
                                           {"t.json -o t.txt", "extension"},
                                           {"t.json", "--output is required"}}) {
        const Result result = tare(std::string{"merge "} + arguments);
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_EQ(read_file(scratch / "t.json"), read_file(fixture("trace_format_1.json")));
    EXPECT_EQ(scratch.files(), 2);
}

TEST_F(Ranks, EachLaunchersRankNamesTheReport) {
    ASSERT_EQ(shell(scratch,
                    "for rank in OMPI_COMM_WORLD_RANK=1 PMIX_RANK=2 PMI_RANK=3 SLURM_PROCID=4 "
                    "'SLURM_PROCID=4 RANK=5' RANK=x; do env $rank " +
                        in_quotes(TARE_RANK_PROGRAM) + "; done")
                  .err,
              "");
    EXPECT_EQ(shell(scratch, "echo report*").out,
              "report.rank0 report.rank1 report.rank2 report.rank3 report.rank4 report.rank5\n");
}

TEST_F(Ranks, FourUnderMpirunGiveFourReportsAndFourLanes) {
    if (shell(scratch, "mpirun --version | grep 'Open MPI'").status != 0) {
        GTEST_SKIP() << "Open MPI is not installed";
    }
    const Result result = shell(scratch,
                                "mpirun --allow-run-as-root --oversubscribe --mca plm isolated "
                                "--mca oob_tcp_if_include lo -n 4 " +
                                    in_quotes(TARE_RANK_PROGRAM));
    ASSERT_EQ(result.status, 0) << result.err;
    for (const char* rank : {"0", "1", "2", "3"}) {
        EXPECT_THAT(read_file(scratch / (std::string{"report.rank"} + rank)),
                    HasSubstr(std::string{"for Rank "} + rank));
    }
    ASSERT_EQ(tare("merge rank?.json -o job.json").status, 0);
    EXPECT_THAT(lanes(), ElementsAre("rank 0", "rank 1", "rank 2", "rank 3"));
    EXPECT_EQ(merged("X", "matmul").size(), 40U);
}

}  // namespace
}  // namespace tare::test
