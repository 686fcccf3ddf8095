// Sampling mode. Nothing here depends on how fast the sampler is.

#include <chrono>
#include <cmath>
#include <latch>
#include <map>
#include <thread>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/merge.hpp"
#include "profiler/record/session.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/shell.hpp"

namespace tare::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

using Calls = std::map<std::string, std::uint64_t>;

Calls calls_by_name(const Trace& trace) {
    Calls calls;
    for (const SummaryRow& row : summarize(trace).rows) {
        calls[row.name] = row.calls;
    }
    return calls;
}

/// "a:1 .b:2" is two calls of b inside one of a.
std::string counted_tree(const Trace& trace) {
    std::string text;
    for (const SummaryRow& row : summarize(trace, {GroupBy::tree, SortBy::name}).rows) {
        text.append(text.empty() ? "" : " ").append(row.depth, '.').append(row.name).append(":");
        text += std::to_string(row.calls);
    }
    return text;
}

SummaryRow row_named(const Trace& trace, const std::string& name) {
    const Summary summary = summarize(trace);
    const auto row = std::ranges::find(summary.rows, name, &SummaryRow::name);
    return row != summary.rows.end() ? *row : SummaryRow{};
}

/// Makes 2^depth paths of names.
void branch_out(int depth) {
    if (depth == 0) {
        return;
    }
    {
        TARE_RANGE("left");
        branch_out(depth - 1);
    }
    TARE_RANGE("right");
    branch_out(depth - 1);
}

/// main calls f twice, and f calls itself once. Each of 175 samples stands for a microsecond.
Trace made_up_profile() {
    const auto blocks = std::make_shared<detail::RecordedBlocks>();
    blocks->setup = detail::shipped_setup({.mode = sampling_mode()}, "");
    blocks->progress.samples = {175, 175e3, 175e6};
    blocks->counted_threads = {{{.number = 1},
                                {{"", -1, 0, 0, 0},
                                 {"main", 0, 1, 50'000, 50e6},
                                 {"f", 1, 2, 25'000, 25e6},
                                 {"never \"hit\"", 1, 7, 0, 0},
                                 {"f", 2, 1, 100'000, 100e6}},
                                0}};
    return detail::make_trace(std::shared_ptr<const detail::RecordedBlocks>{blocks});
}

TEST(SamplingMode, EveryKindOfRangeIsCountedExactlyUnderItsCallers) {
    const Name pushed{"pushed"};
    const std::array links{Name{"link a"}, Name{"link b"}};
    Recording recording{{.mode = sampling_mode()}};
    for (int turn = 0; turn < 1000; ++turn) {
        TARE_RANGE("outer");
        TARE_INPUTS(turn, 0.5);
        TARE_MARK("a mark");
        const AsyncSpan span{"a span"};
        push(pushed);
        pop();
        TARE_RANGE_DYNAMIC("dynamic " + std::to_string(turn % 2));
        push_forward(pushed, next_sequence());
        pop();
        Chain chain;
        chain.next(links[0]);
        chain.next(links[1]);
        const KernelScope kernel{pushed};
    }
    EXPECT_EQ(counted_tree(recording.stop()),
              "outer:1000 .dynamic 0:500 ..link a:500 ..link b:500 ...pushed:500 ..pushed:500 "
              ".dynamic 1:500 ..link a:500 ..link b:500 ...pushed:500 ..pushed:500 .pushed:1000");
}

TEST(SamplingMode, NamesThatShareASlotOfTheCacheStayApart) {
    std::vector<Name> names;
    names.reserve(1500);
    while (names.size() < 1500) {
        names.emplace_back("operator " + std::to_string(names.size()));
    }
    Recording recording{{.mode = sampling_mode()}};
    for (std::size_t call = 0; call < 3 * names.size(); ++call) {
        push(names[call % names.size()]);
        pop();
    }
    EXPECT_THAT(calls_by_name(recording.stop()),
                testing::AllOf(testing::SizeIs(1500), testing::Each(Pair(testing::_, 3))));
}

TEST(SamplingMode, ASleepingThreadsTimeGoesToItsInnermostRange) {
    const Recording recording{{.mode = sampling_mode()}};
    std::latch may_wake{1};
    const std::jthread sleeper{[&] {
        TARE_RANGE("outer");
        TARE_RANGE("asleep");
        may_wake.wait();
    }};
    Trace before = recording.snapshot();
    while (row_named(before, "asleep").measured.self_ns == 0) {
        before = recording.snapshot();
    }
    before = recording.snapshot();
    Trace after = before;
    while (row_named(after, "asleep").measured.self_ns ==
           row_named(before, "asleep").measured.self_ns) {
        after = recording.snapshot();
    }
    may_wake.count_down();
    const Times outer = row_named(after, "outer").measured;
    EXPECT_EQ(outer.self_ns, row_named(before, "outer").measured.self_ns);
    EXPECT_EQ(outer.total_ns, outer.self_ns + row_named(after, "asleep").measured.total_ns);
}

TEST(SamplingMode, ThreadsThatComeAndGoKeepTheirCountsInBoundedMemory) {
    Recording recording{{.mode = sampling_mode()}};
    for (int wave = 0; wave < 100; ++wave) {
        std::array<std::jthread, 4> threads;
        for (std::jthread& thread : threads) {
            thread = std::jthread{[] {
                branch_out(3);
                push(Name{"left open"});
            }};
        }
    }
    const Trace trace = recording.stop();
    EXPECT_THAT(calls_by_name(trace),
                ElementsAre(Pair("left", 2800), Pair("left open", 400), Pair("right", 2800)));
    EXPECT_THAT(counted_tree(trace), testing::Not(HasSubstr(".left open")));
    EXPECT_LE(Decoded{trace}.threads.size(), 256U + 4);
}

TEST(SamplingMode, PathsWithoutEndStayWithinTheLimitAndCountsByNameStayExact) {
    Recording recording{{.memory_limit = 256 * 1024, .mode = sampling_mode()}};
    branch_out(15);
    {
        TARE_RANGE("afterwards");
    }
    const Trace trace = recording.stop();
    EXPECT_THAT(calls_by_name(trace),
                ElementsAre(Pair("(callers not kept: memory limit)", 0), Pair("afterwards", 1),
                            Pair("left", 32'767), Pair("right", 32'767)));
    EXPECT_LT(spans_of(trace).size(), 4096U);
    EXPECT_EQ(summarize(trace).unmatched_ends, 0U);
}

TEST(SamplingMode, NamesWithoutEndAreStillCountedInAll) {
    Recording recording{{.memory_limit = 256 * 1024, .mode = sampling_mode()}};
    for (int request = 0; request < 20'000; ++request) {
        TARE_RANGE_DYNAMIC("request " + std::to_string(request));
    }
    const Trace trace = recording.stop();
    EXPECT_EQ(summarize(trace).total.calls, 20'000U);
    EXPECT_GT(row_named(trace, std::string{detail::lost_name}).calls, 15'000U);
}

TEST(SamplingMode, RangesNeverCrossFromOneRecordingToTheNext) {
    std::optional<Recording> recording{Options{.mode = sampling_mode()}};
    {
        TARE_RANGE("sampled first");
        recording.emplace();
        TARE_RANGE("traced");
        EXPECT_EQ(outline(recording->stop()), "traced?");
        recording.emplace(Options{.mode = sampling_mode()});
        push(Name{"open"});
    }
    {
        TARE_RANGE("inner");
    }
    pop();
    pop();
    const Trace trace = recording->stop();
    EXPECT_EQ(counted_tree(trace), "open:1 .inner:1");
    EXPECT_EQ(summarize(trace).unmatched_ends, 1U);
}

TEST(SamplingMode, RecordingsMayStartAndStopUnderABusyThread) {
    const std::jthread busy{[](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            branch_out(2);
        }
    }};
    for (int attempt = 0; attempt < 20; ++attempt) {
        Recording recording{{.mode = attempt % 3 == 0 ? Mode{} : sampling_mode()}};
        while (summarize(recording.snapshot()).total.calls == 0) {
        }
        EXPECT_THAT(counted_tree(recording.stop()), testing::Not(HasSubstr("..")));
    }
}

TEST(SampledSummary, GivesEachTimeItsError) {
    const Trace trace = made_up_profile();
    const SummaryRow f = row_named(trace, "f");
    EXPECT_EQ(f.calls, 3U);
    EXPECT_EQ(f.measured.self_ns, 125'000);
    EXPECT_EQ(f.measured.total_ns, 125'000);
    EXPECT_EQ(f.measured.mean_ns, 75'000);
    EXPECT_EQ(f.measured.max_ns, 0);
    // At the interval's upper end, the 125 samples that were seen are 1.96 standard deviations
    // short of a Poisson count. The recursive call's samples count once in the total too.
    const SamplingError error = f.error.value_or(SamplingError{});
    const double upper = 125 + static_cast<double>(error.self_ns) / 1000;
    EXPECT_NEAR((upper - 125) / std::sqrt(upper), 1.96, 1e-3);
    EXPECT_EQ(error.total_ns, error.self_ns);
    EXPECT_EQ(row_named(trace, "never \"hit\"").error.value_or(SamplingError{}).self_ns, 3842);
}

TEST(SampledSummary, IsTheSameFromEveryFormat) {
    const Scratch scratch;
    const Trace trace = made_up_profile();
    for (const char* name : {"t.json", "t.json.gz", "t.tare"}) {
        trace.save(scratch / name);
        const Trace loaded = load_trace(scratch / name);
        EXPECT_EQ(counted_tree(loaded), "main:1 .f:2 ..f:1 .never \"hit\":7") << name;
        EXPECT_EQ(summarize(loaded).sampling.value_or(Sampling{}).samples, 175U) << name;
        EXPECT_EQ(row_named(loaded, "f").error.value_or(SamplingError{}).total_ns, 23'918) << name;
    }
    trace.save(scratch / "t.folded");
    EXPECT_EQ(read_file(scratch / "t.folded"), "main 50000\nmain;f 25000\nmain;f;f 100000\n");
}

TEST(SampledSummary, MergesWithATrace) {
    Recording recording;
    {
        TARE_RANGE("f");
    }
    const Trace merged =
        detail::merge({{"traced", recording.stop()}, {"sampled", made_up_profile()}}).trace;
    EXPECT_EQ(row_named(merged, "f").calls, 4U);
    EXPECT_TRUE(summarize(merged).sampling);
}

TEST(Sampling, AStopOfTheWholeProcessIsNamedAndGoesToNoLaterRange) {
    Recording recording{{.mode = sampling_mode()}};
    for (const char* name : {"before", "paused", "after"}) {
        TARE_RANGE_DYNAMIC(name);
        if (*name == 'p') {
            // The sampler cannot run without the lock.
            const std::lock_guard lock{detail::session_mutex};
            std::this_thread::sleep_for(std::chrono::milliseconds{200});
        }
    }
    const Scratch scratch;
    recording.stop().save(scratch / "t.json");
    const Trace trace = load_trace(scratch / "t.json");
    const Summary summary = summarize(trace);
    constexpr std::int64_t pause_ns = 200'000'000;
    EXPECT_GE(summary.sampling.value_or(Sampling{}).unsampled_ns, pause_ns);
    EXPECT_LE(summary.total.measured.self_ns + summary.threads.at(0).outside_ns,
              summary.duration_ns - pause_ns);
    EXPECT_GE(row_named(trace, "paused").error.value_or(SamplingError{}).self_ns, pause_ns);
}

TEST(Sampling, ThreadsThatExitBeforeALateSampleAreWithinTheStatedError) {
    Recording recording{{.mode = sampling_mode()}};
    std::unique_ptr<detail::CallTreeSampler> starved;
    {
        const std::lock_guard lock{detail::session_mutex};
        starved.swap(detail::shipped_channel.session->sampler);
    }
    starved.reset();
    for (int job = 0; job < 20; ++job) {
        std::thread{[] {
            TARE_RANGE("job");
            std::this_thread::sleep_for(std::chrono::milliseconds{2});
        }}.join();
    }
    const Trace trace = recording.stop();
    const SummaryRow job = row_named(trace, "job");
    EXPECT_GE(summarize(trace).sampling.value_or(Sampling{}).unsampled_ns, 40'000'000);
    EXPECT_GE(job.measured.self_ns + job.error.value_or(SamplingError{}).self_ns, 40'000'000);
}

}  // namespace
}  // namespace tare::test
