// Why a call was slow, and recording a server: through the tare command, as its users do.

#include <sys/stat.h>

#include <map>

#include <fmt/format.h>

#include "profiler/analysis/perf/perf_recording.hpp"
#include "tests/harness/commands.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Servers : public Commands {
protected:
    /// `tare` is on the path, and $server is the program.
    [[nodiscard]] Result script(const std::string& text) const {
        return shell(scratch,
                     "export PATH=" +
                         in_quotes(std::filesystem::path{TARE_COMMAND}.parent_path().string() +
                                   ':' + std::getenv("PATH")) +
                         "server=" + in_quotes(TARE_SERVER_PROGRAM) + '\n' + text);
    }

    void record(const std::string& settings, const std::string& arguments) const {
        const Result result =
            script("TARE_TRACE=t.tare " + settings + R"( "$server" )" + arguments);
        ASSERT_EQ(result.status, 0) << result.err;
    }

    [[nodiscard]] json report(const std::string& arguments) const {
        const Result result = tare(arguments + " --format json");
        EXPECT_EQ(result.status, 0) << result.err;
        return json::parse(result.out);
    }

    [[nodiscard]] std::map<std::string, json> rows_by(const char* key,
                                                      const std::string& arguments) const {
        std::map<std::string, json> rows;
        for (const json output = report(arguments); const json& row : output["rows"]) {
            rows[row.at(key).get<std::string>()] = row;
        }
        return rows;
    }

    /// The calls of each phase that has any, as "phase1 10 phase3 10 ".
    [[nodiscard]] std::string phases_in(const std::string& trace) const {
        std::string text;
        for (const auto& [name, row] : rows_by("name", "summary " + trace)) {
            text += name.starts_with("phase") ? name + ' ' + row["calls"].dump() + ' ' : "";
        }
        return text;
    }
};

TEST_F(Servers, SlowestTellsWaitsFaultsASpinAndAPreemptionApartInEveryFormat) {
    record("", "spikes");
    ASSERT_EQ(script("tare merge t.tare -o t.json && tare merge t.json -o again.tare").status, 0);
    for (const std::string trace : {"t.tare", "t.json", "again.tare"}) {
        auto calls = rows_by("id", "slowest --limit 0 " + trace + " request");
        for (const char* const wait : {"sleep", "lock"}) {
            EXPECT_EQ(calls[wait]["cause"], "blocked") << trace << calls[wait];
            EXPECT_GE(calls[wait]["voluntary_switches"], 1);
            EXPECT_LT(calls[wait]["cpu_ns"], calls[wait]["duration_ns"].get<double>() / 2);
        }
        EXPECT_EQ(calls["faults"]["cause"], "page_faults") << calls["faults"];
        EXPECT_GE(calls["faults"]["page_faults"], 4000);
        EXPECT_EQ(calls["spin"]["cause"], "cpu") << calls["spin"];
        EXPECT_EQ(calls["rivals"]["cause"], "preempted") << calls["rivals"];
        EXPECT_GE(calls["rivals"]["involuntary_switches"], 1);
        EXPECT_EQ(calls["lock"]["meanwhile"][0]["name"], "compact");
    }
    EXPECT_THAT(read_file(scratch / "t.json"), HasSubstr(R"("tdur":)"));
    EXPECT_THAT(tare("slowest t.tare compact").out, HasSubstr("It was blocked for"));
}

TEST_F(Servers, ASummaryHasTheTimeOffTheCpuInBothModesUnlessItWasNotRead) {
    for (const char* const mode : {"TARE_MODE=trace", "TARE_MODE=sample"}) {
        record(mode, "phases 'sleep 0.3'");
        const json waiting = rows_by("name", "summary t.tare")["pushed"];
        EXPECT_GT(waiting["off_cpu_ns"], waiting["self_ns"].get<double>() / 2) << mode;
        EXPECT_LE(waiting["off_cpu_ns"], waiting["self_ns"]);
        EXPECT_THAT(tare("summary t.tare").out, HasSubstr("off CPU %"));
    }
    record("TARE_THREAD_USAGE=0", "phases 'sleep 0.01'");
    EXPECT_FALSE(rows_by("name", "summary t.tare")["pushed"].contains("off_cpu_ns"));
    EXPECT_TRUE(report("slowest t.tare pushed")["rows"][0]["cause"].is_null());
}

const std::string three_switches =
    "'tare resume t.tare' 'tare pause t.tare && sleep 0.5' 'tare resume t.tare' ";

TEST_F(Servers, OnlyTheTimeBetweenAResumeAndAPauseIsRecorded) {
    for (const std::string settings : {"", "TARE_MODE=sample", "TARE_WHEN_FULL=keep_newest",
                                       "TARE_KEEP_SLOW=scope:1h", "TARE_CLOCK=monotonic"}) {
        for (const std::string end : {"", "'kill -9 $PPID'"}) {
            static_cast<void>(script(fmt::format(
                R"(rm -f t.*; TARE_TRACE=t.tare TARE_PAUSED=1 {} "$server" phases {}{})", settings,
                three_switches, end)));
            EXPECT_EQ(phases_in("t.tare"), "phase1 10 phase3 10 ") << settings << end;
            const json summary = report("summary t.tare");
            EXPECT_GE(summary["paused_ns"], 500'000'000) << settings << end;
            EXPECT_EQ(summary["unmatched_ends"], 0);
            EXPECT_EQ(summary["ends_out_of_order"], 0);
            for (const json& row : summary["rows"]) {
                EXPECT_THAT(row["name"].get<std::string>(), Not(HasSubstr("name lost")));
                // A sample is a rough measure, and a killed program's duration lags a little.
                EXPECT_LE(row["total_ns"], summary["duration_ns"].get<double>() -
                                               summary["paused_ns"].get<double>() / 2)
                    << settings << end << row;
            }
        }
    }
}

TEST_F(Servers, ARangeThatIsOpenAtThePauseEndsThereThoughItsThreadNeverComesBack) {
    record("", "phases 'tare pause t.tare && sleep 0.5'");
    ASSERT_EQ(tare("merge t.tare -o t.json").status, 0);
    const json summary = report("summary t.json");
    EXPECT_EQ(phases_in("t.json"), "phase0 10 ");
    EXPECT_GE(summary["paused_ns"], 500'000'000);
    EXPECT_EQ(summary["unfinished_ranges"], 3);
    EXPECT_LE(summary["total_ns"],
              summary["duration_ns"].get<double>() - summary["paused_ns"].get<double>());
}

TEST_F(Servers, EveryKindOfRecordingIsResumedByTheNameThatItWasGiven) {
    ASSERT_EQ(script(R"(export TARE_PAUSED=1
        TARE_TRACE=a.json "$server" phases 'tare resume a.json' &&
        tare record -o b.tare -- "$server" phases 'tare resume b.tare' &&
        TARE_TRACE=c.tare "$server" forked_phases 'tare resume c.$PPID.tare' && mv c.*.tare child.tare &&
        { TARE_TRACE=d.tare "$server" phases true; })")
                  .status,
              0);
    for (const char* const trace : {"a.json", "b.tare", "child.tare"}) {
        EXPECT_EQ(phases_in(trace), "phase1 10 ") << trace;
    }
    EXPECT_EQ(phases_in("d.tare"), "");
    EXPECT_THAT(tare("resume d.tare").err, HasSubstr("no running program records into it"));
    EXPECT_THAT(tare("pause absent.tare").err, HasSubstr("there is no such file"));
}

TEST_F(Servers, AChildFollowsTheSwitchOfAParentThatHasHadNoRange) {
    record("TARE_PAUSED=1", "phases_after 'tare resume t.tare'");
    ASSERT_EQ(script("mv t.*.tare child.tare").status, 0);
    EXPECT_EQ(phases_in("child.tare"), "phase0 10 ");
    record("", "phases_after 'tare pause t.tare'");
    EXPECT_EQ(script("tare summary t*.tare | grep -c phase0").out, "0\n");
}

TEST_F(Servers, TotalsOfAnySizeStayExactAndLetTheFileStaySmall) {
    // Unmerged, these threads' totals would fit no slot.
    record("TARE_KEEP_SLOW=pool:1h", "queries 24");
    const json summary = report("summary t.tare");
    EXPECT_EQ(summary["dropped_ranges"], 0);
    std::int64_t calls = 0;
    for (const json& row : summary["rows"]) {
        calls += row["calls"].get<std::int64_t>();
        EXPECT_EQ(row["calls"], 24) << row;
    }
    EXPECT_EQ(calls, 24 * 4001);
    EXPECT_LT(std::filesystem::file_size(scratch / "t.tare"), 20U << 20U);
    EXPECT_THAT(tare("summary t.tare --group-by thread").out, HasSubstr("(several threads)"));
}

TEST_F(Servers, AnotherUserCannotSwitchARecordingEvenIfItMayWriteTheFile) {
    if (geteuid() != 0) {
        GTEST_SKIP() << "Only root can act as another user.";
    }
    const Result result =
        script(R"(chmod 755 . && TARE_TRACE=t.tare TARE_PAUSED=1 "$server" phases \
        'chmod 666 t.tare && ! setpriv --reuid 65534 --securebits +no_setuid_fixup --inh-caps +dac_read_search --ambient-caps +dac_read_search tare resume t.tare')");
    if (result.err.find("setpriv") != std::string::npos) {
        GTEST_SKIP() << result.err;
    }
    EXPECT_THAT(result.err, HasSubstr("only the file's owner"));
    EXPECT_EQ(phases_in("t.tare"), "");
}

TEST_F(Servers, TheSlowRequestsAreWholeAndTheCountsExactAlsoAfterAKillOrAMerge) {
    ASSERT_EQ(script(R"(for end in return kill; do
        TARE_KEEP_SLOW=request:20ms TARE_TRACE=$end.tare "$server" requests 20000 $end; done
        TARE_TRACE=all.tare "$server" requests 20000 return &&
        tare merge all.tare -o cut.tare --keep-slow 'request: 20 MS' && tare merge kill.tare -o kill.json)")
                  .status,
              0);
    for (const std::string trace : {"return.tare", "kill.tare", "cut.tare", "kill.json"}) {
        auto rows = rows_by("name", "summary " + trace);
        EXPECT_EQ(rows["request"]["calls"], 20'000) << trace;
        EXPECT_EQ(rows["step"]["calls"], 98 * 20'000) << trace;
        EXPECT_GE(rows["reply"]["off_cpu_ns"], 20 * 20'000'000) << trace;
        EXPECT_TRUE(rows["request"]["p99_ns"].is_null());
        EXPECT_EQ(report("slowest " + trace + " request")["calls"], 20'000);
        auto kept = rows_by("id", "slowest --raw --limit 0 " + trace + " request");
        for (int id = 999; id < 20'000; id += 1000) {
            const json& children = kept[std::to_string(id)]["children"];
            ASSERT_EQ(children.size(), 2U) << trace << ' ' << id;
            EXPECT_EQ(children[0]["calls"].get<int>() + children[1]["calls"].get<int>(), 99);
        }
        for (const auto& [id, call] : kept) {
            EXPECT_GE(call["duration_ns"], 20'000'000) << trace;
        }
    }
    EXPECT_LT(std::filesystem::file_size(scratch / "return.tare") * 20,
              std::filesystem::file_size(scratch / "all.tare"));
    auto whole = rows_by("name", "summary all.tare");
    for (const auto& [name, row] : rows_by("name", "summary cut.tare")) {
        for (const char* const key :
             {"calls", "total_ns", "self_ns", "mean_ns", "max_ns", "off_cpu_ns"}) {
            EXPECT_EQ(row[key], whole[name][key]) << name << ' ' << key;
        }
    }
    EXPECT_THAT(tare("slowest cut.tare serve").err,
                HasSubstr(R"(none of the 1 calls of "serve" was kept)"));
}

TEST_F(Servers, ABadSettingIsNamedAndTheRecordingGoesOn) {
    for (const auto& [setting, cause] :
         {std::pair{"TARE_KEEP_SLOW=request", "a range's name and a time"},
          {"TARE_KEEP_SLOW=request:20", "a time with its unit"},
          {"TARE_KEEP_SLOW=request:20ms TARE_MODE=sample", "no single calls"},
          {"TARE_PAUSED=maybe", "neither 1 nor 0"}}) {
        EXPECT_THAT(script(setting + std::string{R"( TARE_TRACE=t.tare "$server" phases)"}).err,
                    HasSubstr(cause));
        EXPECT_EQ(phases_in("t.tare"), "phase0 10 ") << setting;
    }
    EXPECT_THAT(script(R"(TARE_PAUSED=1 "$server" phases)").err, HasSubstr("it needs TARE_TRACE"));
}

TEST_F(Servers, SummaryAndDiffTakeAPartOfTheRun) {
    static_cast<void>(
        scratch.write("t.json", R"([{"ph":"X","name":"early","ts":0,"dur":100,"pid":1,"tid":1},
        {"ph":"X","name":"late","ts":100,"dur":300,"pid":1,"tid":1}])"));
    auto rows = rows_by("name", "summary t.json --from 150us --to 250us");
    EXPECT_EQ(rows.size(), 1U);
    EXPECT_EQ(rows["late"]["self_ns"], 100'000);
    EXPECT_EQ(rows_by("name", "diff t.json t.json --to 40us")["early"]["new_self_ns"], 40'000);
    EXPECT_THAT(tare("summary t.json --from 1s").err, HasSubstr("--from lies beyond the trace"));
    EXPECT_THAT(tare("summary t.json --group-by function").err,
                HasSubstr("tare record --functions"));
}

TEST_F(Servers, WithoutAWorkingPerfTheRangesAreStillRecordedAndTheCauseIsGiven) {
    const Result missing = script(
        R"(tare=$(command -v tare); PATH=/nowhere "$tare" record --functions -o t.tare -- "$server" phases)");
    EXPECT_EQ(missing.status, 0);
    EXPECT_THAT(missing.err, HasSubstr("perf is not installed"));
    EXPECT_EQ(phases_in("t.tare"), "phase0 10 ");

    const Result failing = script(
        R"(mkdir bin; printf '#!/bin/sh\necho refused >&2; exit 1' >bin/perf; chmod +x bin/perf
        PATH=$PWD/bin:$PATH tare record --functions -o u.tare -- "$server" phases; ls)");
    EXPECT_THAT(failing.err, HasSubstr("perf_event_paranoid"));
    EXPECT_EQ(failing.out, "bin\nt.tare\nu.tare\n");
    EXPECT_EQ(phases_in("u.tare"), "phase0 10 ");
}

TEST_F(Servers, PerfsSamplesLandInTheRangeThatRanThemAndAProgramWithNoneGetsAFlatProfile) {
    if (shell(scratch, "perf record -e cpu-clock -o /dev/null true").status != 0) {
        GTEST_SKIP() << "perf cannot run here. " << detail::perf_unavailable();
    }
    ASSERT_EQ(
        script(
            R"(tare record --functions -o t.tare -- "$server" spikes && tare merge t.tare -o t.folded)")
            .status,
        0);
    auto calls = rows_by("id", "slowest --limit 0 t.tare request");
    EXPECT_THAT(calls["spin"]["functions"][0]["function"].get<std::string>(),
                HasSubstr("spin_for_a_while"));
    EXPECT_THAT(calls["sleep"]["functions"].dump(), Not(HasSubstr("spin_for_a_while")));
    EXPECT_THAT(read_file(scratch / "t.folded"),
                testing::ContainsRegex("(^|\n)request;[^\n]*spin_for_a_while"));

    const Result plain = script(
        "tare record --functions -o p.tare -- sh -c 'i=0; while [ $i -lt 100000 ]; do i=$((i+1)); "
        "done; exit 7'");
    EXPECT_EQ(plain.status, 7);
    EXPECT_THAT(rows_by("name", "summary p.tare"), Contains(testing::Key("(outside all ranges)")));
}

TEST_F(Servers, AUserWhoMayNotSampleTheKernelStillGetsTheProgramsFunctions) {
    // In a namespace of its own, not even root has the machine's privileges.
    if (shell(scratch, "unshare -r perf record -e cpu-clock -o /dev/null true").status != 0) {
        GTEST_SKIP() << "perf cannot run without privileges here.";
    }
    ASSERT_EQ(script(R"(unshare -r tare record --functions -o t.tare -- "$server" spikes)").status,
              0);
    auto calls = rows_by("id", "slowest --limit 0 t.tare request");
    EXPECT_THAT(calls["spin"]["functions"].dump(), HasSubstr("spin_for_a_while"));
}

}  // namespace
}  // namespace tare::test
