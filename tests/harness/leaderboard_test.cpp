// The leaderboard's arithmetic on made-up passes, and its passes on tare and on mock contestants.

#include <fstream>

#include "harness/peers/job.hpp"
#include "harness/peers/standings.hpp"
#include "harness/runs/results.hpp"
#include "profiler/render/format.hpp"
#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using harness::Entrant;
using harness::LeaderboardRow;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
namespace counter = harness::counter;
namespace figure = harness::figure;

/// Three equal rounds of 1,000 ranges. Starting its processes takes a millisecond.
Entrant entrant_costing(const std::string& name, double thread_ns, double elsewhere_ns,
                        double floor_ns = 20) {
    const harness::Counters pass{{counter::ranges, 1000},
                                 {figure::recorded, 1000},
                                 {counter::overhead_ns, thread_ns},
                                 {counter::baseline_ns, 0},
                                 {counter::floor_ns, floor_ns},
                                 {counter::peak_bytes, 0},
                                 {counter::first_range_ns, 5000},
                                 {counter::range_p999_ns, 100},
                                 {counter::range_p99999_ns, 1000 * thread_ns},
                                 {figure::written_bytes, 3000},
                                 {figure::timed_cpu_ns, 1000 * thread_ns},
                                 {figure::all_cpu_ns, 1e6 + 1000 * (thread_ns + elsewhere_ns)}};
    const harness::Round round{{{figure::timed_cpu_ns, 0}, {figure::all_cpu_ns, 1e6}},
                               pass,
                               pass,
                               pass,
                               {pass, {{{1, 1}, {1, 1}}, {{{3, 1}, 0}}}},
                               {pass, {{{1, 1}, {1, 1}}, {{{9, 1}, 0}}}}};
    return {name, "its settings", "", {round, round, round}};
}

std::string text_of(const std::vector<Entrant>& entrants) {
    return render_text(standings_report(rank_entrants(entrants), {}), false);
}

TEST(Standings, WorkInOtherThreadsCountsAndStartingDoesNot) {
    const std::vector<LeaderboardRow> rows =
        harness::rank_entrants(
            {entrant_costing("hides_work", 10, 90), entrant_costing("plain", 50, 0)})
            .rows;
    EXPECT_EQ(rows[0].name, "plain");
    EXPECT_DOUBLE_EQ(rows[0].all.value, 50);
    EXPECT_DOUBLE_EQ(rows[1].all.value, 100);
    EXPECT_DOUBLE_EQ(rows[1].elsewhere_ns, 90);
    EXPECT_DOUBLE_EQ(rows[1].bytes_per_range, 3);
    EXPECT_DOUBLE_EQ(rows[1].on_short.percent, 25);
    EXPECT_DOUBLE_EQ(rows[1].worst().percent, 40);
}

TEST(Standings, AProcessThatMetASlowMachineIsJudgedByItsOwnFloor) {
    const std::vector<LeaderboardRow> rows =
        harness::rank_entrants({entrant_costing("a", 40, 0), entrant_costing("b", 50, 0),
                                entrant_costing("unlucky", 60, 0, 40)})
            .rows;
    EXPECT_EQ(rows[0].name, "unlucky");
    EXPECT_DOUBLE_EQ(rows[0].all.value, 30);
}

TEST(Standings, OneLostRangeInAnyPassCostsAProfilerItsRow) {
    Entrant lossy = entrant_costing("lossy", 1, 0);
    lossy.rounds[1].tails[figure::recorded] = 999;
    const std::vector entrants{lossy, entrant_costing("rival", 100, 0),
                               entrant_costing("tare", 50, 0)};
    EXPECT_THAT(text_of(entrants), ContainsRegex("lossy +not ranked: it lost 1 of 15000 ranges"));
    EXPECT_THAT(
        text_of(entrants),
        HasSubstr("tare costs 0.50× as much as the cheapest rival that traces, rival. It is up to "
                  "40.0% wrong, and that rival 40.0%."));
    EXPECT_THAT(standings_chart(harness::rank_entrants(entrants)),
                testing::AllOf(HasSubstr("rival"), Not(HasSubstr("lossy"))));
}

TEST(Standings, ItSaysWhereARivalTiesOrWins) {
    const std::string text =
        Result{0, text_of({entrant_costing("tare", 50, 0), entrant_costing("rival", 10, 41)}), ""}
            .said();
    EXPECT_THAT(text,
                testing::AllOf(HasSubstr("rival, which is a tie."),
                               HasSubstr("Lower on deep_wide: rival. Lower in p99.999: rival.")));
}

TEST(Standings, RangesThatCannotBeCountedAreNotCalledKept) {
    Entrant unread = entrant_costing("unread", 10, 0);
    for (harness::Round& round : unread.rounds) {
        round.empty.erase(figure::recorded);
        round.accuracy.attribution = {};
    }
    EXPECT_THAT(text_of({unread}), ContainsRegex("unread .* 3.0 +\\? +- +40.0\n"));
}

TEST(Standings, FurtherPassesAreShownAndCountedAndAllSurvivesBeingSaved) {
    Entrant full = entrant_costing("full", 40, 0);
    for (harness::Round& round : full.rounds) {
        round.more = {{"off", round.empty}, {"save", round.empty}};
        round.more["off"][counter::overhead_ns] = 0.5;
        round.more["save"].insert({{figure::save_ns, 80'000}, {figure::save_bytes, 2 << 20}});
    }
    const std::vector entrants{full, entrant_costing("plain", 50, 0), {"absent", "", "not here"}};
    EXPECT_THAT(text_of(entrants), ContainsRegex("\nfull +5.0 +0.50 +- +80.0 +2.0\n"));

    const harness::Standings saved = harness::standings_in(
        harness::parse_results(format_standings(rank_entrants(entrants), {})));
    EXPECT_EQ(render_text(standings_report(saved, {}), false), text_of(entrants));

    full.rounds[0].more["save"][figure::recorded] = 990;
    EXPECT_THAT(text_of({full}), HasSubstr("it lost 10 of"));
}

TEST(Standings, ASamplerIsChargedByTheRunAndIsNoTracersRival) {
    Entrant sampler = entrant_costing("sampler", 1, 0);
    // Of a run of 100 ms, it delays the thread by 2 ms, or by 9 ms on one core.
    const harness::Counters pass{{counter::ranges, 1000},       {counter::baseline_ns, 100e6},
                                 {counter::overhead_ns, 2e3},   {figure::samples, 500},
                                 {figure::timed_cpu_ns, 202e6}, {figure::all_cpu_ns, 206e6}};
    for (harness::Round& round : sampler.rounds) {
        round.share = {round.idle, pass, pass};
        round.share.one_core[counter::overhead_ns] = 9e3;
    }
    const std::vector entrants{sampler, entrant_costing("tare", 50, 0),
                               entrant_costing("rival", 100, 0)};
    EXPECT_THAT(text_of(entrants),
                ContainsRegex("\nsampler +5000 +5.0 ±0 +2.0 +9.0 ±0 +10.0 +4.0 +18.0\n"));
    EXPECT_THAT(text_of(entrants), HasSubstr("tare costs 0.50×"));
    const harness::Standings saved = harness::standings_in(
        harness::parse_results(format_standings(rank_entrants(entrants), {})));
    EXPECT_EQ(render_text(standings_report(saved, {}), false), text_of(entrants));
}

class Contestants : public Commands {
protected:
    void SetUp() override {
        if (run("unshare", "-rnm --pid --fork --mount-proc true").status != 0) {
            GTEST_SKIP() << "there are no namespaces here";
        }
    }

    /// `actions` is the text of its file.
    [[nodiscard]] harness::Contestant mock(const std::string& actions) const {
        std::filesystem::copy_file(TARE_CONTESTANT_SCRIPT, scratch / "contestant.sh");
        std::ofstream{scratch / "mock.sh"} << actions;
        return {scratch / "contestant.sh", "mock"};
    }
};

TEST_F(Contestants, OneHasNoNetworkAndItsProcessesEndWithIt) {
    const std::string lock = in_quotes(scratch / "lock");
    const std::string interfaces =
        mock("describe() { exec 9>" + lock +
             "; flock 9; sleep 500 & awk -F: 'NR > 2 { printf $1 }' /proc/net/dev; grep -c "
             "127.0.0.1 /proc/net/fib_trie || true; }")
            .describe();
    EXPECT_THAT(interfaces, ContainsRegex("lo.*0$"));
    EXPECT_EQ(run("flock", "--nonblock " + lock + "true").status, 0);
}

TEST_F(Contestants, ItsOwnToolsGiveItsCountAndItsTimes) {
    const harness::PassResult result = mock(R"(
        record() { printf 'ranges %s\ntruth 1 3\nname 0 7 a b\nname 0 8 c\n' "$TARE_PEER_RANGES" >figures; echo 1234 >log; }
        count() { echo 99; }
        self_times() { printf '10 a b\n20 8\n5 8\n'; })")
                                           .run_pass("accuracy", 100);
    EXPECT_EQ(result.figures.at(counter::ranges), 100);
    EXPECT_EQ(result.figures.at(figure::recorded), 99);
    EXPECT_EQ(result.figures.at(figure::written_bytes), 5);
    EXPECT_THAT(result.attribution.true_rounds, testing::ElementsAre(testing::ElementsAre(1, 3)));
    EXPECT_THAT(result.attribution.recordings.at(0).profile, testing::ElementsAre(10, 25));
}

TEST_F(Contestants, TareKeepsEveryRangeAndAMissingRivalIsListedWithItsReason) {
    // A folder of programs that has no rival's, whatever else has been built.
    const std::filesystem::path build = std::filesystem::path{TARE_LEADERBOARD}.parent_path();
    for (const char* program : {"tare", "peer_tare"}) {
        std::filesystem::create_symlink(build / program, scratch / program);
    }
    std::filesystem::create_directory(scratch / "tmp");
    const Result result = run("env", R"(TMPDIR="$PWD/tmp" TARE_BUILD="$PWD" TARE_PEERS="$PWD" )" +
                                         in_quotes(TARE_LEADERBOARD) +
                                         "--rounds 2 --ranges 10000 --chart chart.svg "
                                         "--only tare_memory,tare_streaming,tare_sampling,lttng");
    EXPECT_EQ(result.status, 0) << result.err;
    for (const std::string ours : {"memory", "streaming", "sampling"}) {
        EXPECT_THAT(result.out, ContainsRegex("tare_" + ours + " [^\n]*±[^\n]* 0( |\n)"));
    }
    EXPECT_THAT(result.out, ContainsRegex("\ntare_memory( +-?[0-9.]+){5}\n"));
    EXPECT_THAT(result.out, ContainsRegex("one core\ntare_sampling +[0-9]+ "));
    EXPECT_THAT(result.out, ContainsRegex("lttng +not ranked: liblttng-ust-dev is not installed"));
    EXPECT_THAT(read_file(scratch / "chart.svg"), HasSubstr("tare_streaming"));
    EXPECT_TRUE(std::filesystem::is_empty(scratch / "tmp"));
}

}  // namespace
}  // namespace tare::test
