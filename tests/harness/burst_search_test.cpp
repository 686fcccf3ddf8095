// Finding costs that come in bursts, within one process. Every time here is made up.

#include "harness/measure/burst_search.hpp"

#include <gmock/gmock.h>

#include "harness/judge/comparison.hpp"
#include "harness/judge/reports.hpp"
#include "harness/measure/sample.hpp"
#include "harness/report/family_tables.hpp"
#include "harness/system/scheduling.hpp"
#include "tests/harness/made_up_run.hpp"

namespace tare::harness::burst_search_test {

using testing::HasSubstr;

/// An iteration is 100 ranges. Each takes 400 ns, and 30 more with the profiler.
struct Simulation {
    double time_ns = 0;
    CpuUsage usage;
    std::size_t ranges = 0;
    std::size_t recordings = 0;

    double profiled_ns = 43'000;
    std::size_t ranges_per_stall = 200'000;
    bool stall_blocks = false;
    /// Ranges beyond it cost nothing, and are lost.
    std::size_t capacity = SIZE_MAX;
    /// In so many recordings, another program takes 3 ms of each turn of the baseline.
    std::size_t preempted_recordings = 0;

    void run_for(double ns) {
        time_ns += ns;
        usage.thread_cpu_ns = usage.process_cpu_ns += ns;
    }
};
Simulation simulated;

void baseline_loop(Workload& /*workload*/, std::size_t iterations) {
    simulated.run_for(40'000.0 * static_cast<double>(iterations));
    simulated.time_ns += simulated.recordings <= simulated.preempted_recordings ? 3e6 : 0;
}

void stalling_loop(Workload& /*workload*/, std::size_t iterations) {
    for (; iterations > 0; --iterations) {
        simulated.ranges += 100;
        simulated.run_for(simulated.ranges <= simulated.capacity ? simulated.profiled_ns : 40'000);
        if (simulated.ranges % simulated.ranges_per_stall == 0) {
            simulated.time_ns += simulated.stall_blocks ? 20e6 : 0;
            simulated.usage.times_blocked += simulated.stall_blocks ? 1 : 0;
            simulated.run_for(simulated.stall_blocks ? 0 : 20e6);
        }
    }
}

/// It counts from the start of each recording, so no short sample meets a stall.
struct StallingSubject final : Subject {
    StallingSubject() : Subject{stalling_loop} {}
    [[nodiscard]] bool records() const override { return is_checked; }
    void start(RefillObserver* /*observer*/) override {
        simulated.ranges = 0;
        ++simulated.recordings;
    }
    [[nodiscard]] Recorded inspect() const override {
        return {is_checked ? std::min(simulated.ranges, simulated.capacity) : 0};
    }

    bool is_checked = true;
};

class SimulatedProfiler : public testing::Test {
protected:
    SimulatedProfiler() { simulated = {}; }

    Bursts search() {
        return search_for_bursts({&SustainedRun::added_excess_ns, 1}, {0.5, true},
                                 [&](double length_ns, bool is_one_recording) {
                                     ++runs;
                                     return run_sustained(trial, plan, length_ns, is_one_recording,
                                                          random);
                                 });
    }

    std::size_t runs = 0;
    Workload workload;
    StallingSubject subject;
    Trial trial{subject,
                baseline_loop,
                workload,
                100,
                []() noexcept { return simulated.time_ns; },
                []() noexcept { return simulated.usage; }};
    Plan plan{.iterations = 50, .slice = 2};
    std::mt19937 random{1};
};

TEST_F(SimulatedProfiler, AStallThatNoShortSampleMeetsIsFoundWhetherItSpinsOrBlocks) {
    EXPECT_DOUBLE_EQ(take_sample(trial, plan, random).time_ns, 43'000);
    for (const bool blocks : {false, true}) {
        simulated.stall_blocks = blocks;
        const Bursts bursts = search();
        EXPECT_TRUE(bursts.are_shown);
        EXPECT_NEAR(bursts.excess_ns.value, 100, 1);
    }
}

TEST_F(SimulatedProfiler, AStallTwiceASecondIsChargedByWholePeriods) {
    simulated.ranges_per_stall = 1'100'000;
    const Bursts bursts = search();
    EXPECT_TRUE(bursts.are_shown);
    EXPECT_NEAR(bursts.excess_ns.value, 20e6 / 1'100'000, 0.3);
}

TEST_F(SimulatedProfiler, ASteadyProfilerKeepsItsShortFigureAndRunsSustainedOnlyOnce) {
    simulated.ranges_per_stall = SIZE_MAX;
    EXPECT_FALSE(search().are_shown);
    EXPECT_EQ(runs, 1U);
}

TEST_F(SimulatedProfiler, ANeighbourThatCameAfterTheRoundsAndSlowsOnlyTheProfilerIsNoBurst) {
    simulated.ranges_per_stall = SIZE_MAX;
    EXPECT_DOUBLE_EQ(take_sample(trial, plan, random).time_ns, 43'000);
    simulated.profiled_ns = 46'000;
    EXPECT_NEAR(search().excess_ns.value, 0, 0.01);
}

TEST_F(SimulatedProfiler, OneThatFillsUpInALongRecordingIsNeitherFailedNorCalledCheaper) {
    simulated.ranges_per_stall = SIZE_MAX;
    simulated.capacity = 100'000;
    for (const bool is_checked : {true, false}) {
        subject.is_checked = is_checked;
        EXPECT_NEAR(search().excess_ns.value, 0, 0.01);
    }
}

TEST_F(SimulatedProfiler, ASampleWhoseBaselineWasPreemptedIsTakenAgain) {
    simulated.preempted_recordings = 1;
    EXPECT_EQ(take_undisturbed_sample(trial, plan, random).lost_share, 0);
    EXPECT_EQ(simulated.recordings, 2U);
}

TEST_F(SimulatedProfiler, WhereEverySampleIsPreemptedTheLostTimeIsInNoFigure) {
    simulated.preempted_recordings = SIZE_MAX;
    const Sample sample = take_undisturbed_sample(trial, plan, random);
    EXPECT_DOUBLE_EQ(sample.counters.at("baseline_ns"), 40'000);
    EXPECT_GT(sample.counters.at("noise_pct"), 90);
}

TEST_F(SimulatedProfiler, ASampleThatIsSlowByItsOwnStallIsKept) {
    simulated.ranges_per_stall = 4000;
    simulated.stall_blocks = true;
    EXPECT_GT(take_undisturbed_sample(trial, plan, random).time_ns, 400'000);
    EXPECT_EQ(simulated.recordings, 1U);
}

TEST(BurstSearch, OneRunThatIsFarOutIsOutweighedByMoreRuns) {
    int runs = 0;
    const Bursts bursts = search_for_bursts(
        {&SustainedRun::added_excess_ns, 1}, {0.5, true}, [&](double length_ns, bool) {
            return SustainedRun{0, ++runs == 2 ? 220.0 : 100.0, length_ns, 10};
        });
    EXPECT_TRUE(bursts.are_shown);
    EXPECT_NEAR(bursts.excess_ns.value, 100, 15);
}

TEST(BurstSearch, StallsAreFoundThoughSlowShortSamplesCancelledThemInTheFirstRun) {
    int runs = 0;
    const Bursts bursts = search_for_bursts(
        {&SustainedRun::added_excess_ns, 1}, {0.5, true}, [&](double length_ns, bool) {
            return SustainedRun{0, ++runs == 1 ? -5.0 : 100.0, length_ns, 10, true};
        });
    EXPECT_TRUE(bursts.are_shown);
    EXPECT_NEAR(bursts.excess_ns.value, 100, 15);
}

TEST(LostTime, OfAnotherProcessIsOnlyWhatItWasReadyToUse) {
    const Scheduling before{.is_runnable = true, .ran_ns = 100};
    Scheduling after{.is_runnable = true, .ran_ns = 700, .queued_ns = 100};
    EXPECT_EQ(lost_to_machine_ns(1000, before, after), 400);
    after.times_blocked = 1;
    EXPECT_EQ(lost_to_machine_ns(1000, before, after), 100);
    after.threads = 2;
    EXPECT_EQ(lost_to_machine_ns(1000, before, after), 0);
}

TEST(LostTime, TheKernelsCountsOfAProcessAreRead) {
    for (int tries = 0; tries < 1000 && read_scheduling(getpid()).times_blocked == 0; ++tries) {
        usleep(1000);
    }
    const Scheduling own = read_scheduling(getpid());
    EXPECT_TRUE(own.is_runnable);
    EXPECT_GE(own.cpu, 0);
    EXPECT_GT(own.times_blocked, 0);
}

TEST(BurstNote, ATableSaysWhichFiguresAreFromSustainedRuns) {
    Entry stalling = test::profiler("own/stalling/s", 130);
    stalling.counters["burst_ns"] = 100;
    const harness::Run run = test::run_of({test::profiler("own/steady/s", 30), stalling});
    EXPECT_THAT(overhead_tables(judge(run).families.at(0)).at(0).sentences,
                testing::ElementsAre(testing::AllOf(HasSubstr("stalling comes in bursts"),
                                                    HasSubstr("miss 100 ns on s"))));
}

}  // namespace tare::harness::burst_search_test
