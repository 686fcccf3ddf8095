// How samples are taken and paired. Times here are made up, and the selfcheck family checks the
// harness against real ones.

#include <random>
#include <thread>

#include <gmock/gmock.h>

#include "harness/measure/family_rounds.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "harness/stats/paired.hpp"
#include "scenarios/models/models.hpp"

namespace tare::harness {
namespace {

using scenarios::iterate;
using scenarios::NoProbe;
using testing::ElementsAre;
using testing::HasSubstr;

double made_up_time = 0;

/// Adds 5 ms to the time at each refill.
struct SlowSource final : detail::MappedSource {
    detail::Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        made_up_time += 5e6;
        return detail::map_pages(detail::block_bytes);
    }
};

template <class Probe, int ns_per_range>
void made_up_loop(Workload& workload, std::size_t iterations) {
    iterate<Probe>(workload, iterations);
    made_up_time += static_cast<double>(iterations * 100 * ns_per_range);
}

/// It reads no usage, since those readings follow the real clock, and take room in the blocks.
detail::Setup slow_setup() {
    detail::Setup setup = source_subject<SlowSource>()->setup();
    setup.reads_usage = false;
    return setup;
}

/// The baseline takes 40 ns a range and the subject 7 more. Each read of the timer takes 25.
class MadeUpTimes : public testing::Test {
protected:
    Workload workload = scenarios::make_empty();
    RecorderSubject subject{&made_up_loop<scenarios::PushPopProbe, 47>, detail::shipped_channel,
                            slow_setup()};
    Trial trial{subject,
                &made_up_loop<NoProbe<>, 40>,
                workload,
                100,
                []() noexcept { return made_up_time += 25; },
                []() noexcept { return CpuUsage{made_up_time, made_up_time}; }};
    std::mt19937 random{1};
    static constexpr double ranges_per_block = detail::block_bytes / 12.0;
};

TEST_F(MadeUpTimes, ASampleOfAnyLengthFindsTheCostPerRangeAndItsShareOfTheStallPerBlock) {
    for (const std::size_t iterations : {60U, 218U, 500U}) {
        Sample sample = take_sample(trial, {iterations, 20}, random);
        EXPECT_DOUBLE_EQ(sample.counters["baseline_ns"], 4000);
        EXPECT_NEAR((sample.time_ns - 4000) / 100, 7 + 5e6 / ranges_per_block, 1) << iterations;
    }
}

TEST_F(MadeUpTimes, ShortRecordingsMeetTheStallAsOftenAsALongOneWould) {
    IterationTimes times;
    for (int recording = 0; recording < 70; ++recording) {
        times.add_recording(trial, {50, 1}, 50);
    }
    // One iteration in 218 takes a block, though one in 50 began a recording.
    EXPECT_EQ(times.spread().p99, 4725);
    EXPECT_EQ(times.spread().p999, 5'004'725);
}

/// The number of timed iterations after each of ten rounds of 100, given how long an iteration
/// takes in each round.
std::vector<std::size_t> counts_by_round(const std::array<double, 10>& iteration_times_ms) {
    static double iteration_ms = 0;
    Subject subject{[](Workload& /*workload*/, std::size_t iterations) {
        made_up_time += iteration_ms * 1e6 * static_cast<double>(iterations);
    }};
    Workload workload = scenarios::make_empty();
    const Trial trial{subject, subject.loop(), workload, 100,
                      []() noexcept { return made_up_time; }};
    IterationTimes times;
    std::vector<std::size_t> counts;
    for (const double time_ms : iteration_times_ms) {
        iteration_ms = time_ms;
        while (times.is_due({counts.size() + 1, iteration_times_ms.size(), 100})) {
            times.add_recording(trial, {100, 1}, 100);
        }
        counts.push_back(times.count());
    }
    return counts;
}

// Every turn but the first leaves out one iteration.
TEST(Jitter, ASlowRowSpreadsItsFiveSecondsOverAllRounds) {
    EXPECT_THAT(counts_by_round({10, 10, 10, 10, 10, 10, 10, 10, 10, 10}),
                ElementsAre(100, 100, 199, 199, 298, 298, 397, 397, 496, 496));
}

TEST(Jitter, ARowCatchesUpAfterAStall) {
    EXPECT_THAT(counts_by_round({17, 1, 1, 1, 1, 1, 1, 1, 1, 1}),
                ElementsAre(100, 100, 100, 397, 496, 595, 694, 793, 892, 991));
}

TEST(Jitter, ARowThatWasSlowWhileItWasPlannedStillGetsItsWholeTail) {
    static bool is_disturbed = false;
    const Loop loop = [](Workload& /*workload*/, std::size_t /*iterations*/) {
        std::this_thread::sleep_for(std::chrono::milliseconds{is_disturbed ? 4 : 0});
    };
    const Family family{"f", {{"empty", scenarios::make_empty}}, {plain_variant("a", loop)}};
    const std::array rows{RowSpec{&family, family.variants.data(), family.scenarios.data()}};
    is_disturbed = true;
    FamilyRounds rounds{rows};
    is_disturbed = false;
    const Measurement measured = rounds.measure({}, [](double /*done*/) {}).at(0);
    ASSERT_EQ(measured.error, "");
    EXPECT_GE(measured.counters.at(counter::jitter_samples), 2995);
    EXPECT_FALSE(std::isnan(measured.counters.at(counter::p999_ns)));
}

std::string turns;

template <char side>
void noted_loop(Workload& /*workload*/, std::size_t iterations) {
    turns += side + std::to_string(iterations);
}

struct NotedSubject final : Subject {
    NotedSubject() : Subject{noted_loop<'s'>} {}
    void start(RefillObserver* /*observer*/) override { turns += '<'; }
    void stop() override { turns += '>'; }
};

std::string turns_on(Workload workload) {
    turns.clear();
    NotedSubject subject;
    std::mt19937 random{1};
    take_sample({subject, noted_loop<'b'>, workload, 1}, {.iterations = 305, .slice = 3}, random);
    return turns;
}

TEST(Sample, AfterAWarmUpBothSidesDoEqualWorkInShortTurnsOfEitherOrder) {
    const std::string taken = turns_on({});
    EXPECT_THAT(taken, testing::MatchesRegex("b3b1<s3(s3b3|b3s3){100}(s2b2|b2s2)>"));
    EXPECT_THAT(taken, HasSubstr("s3b3b3s3"));
}

TEST(Sample, TheBaselineOfAUsersWorkloadNeverRunsDuringTheRecording) {
    EXPECT_THAT(turns_on({.own_iteration = [] {}}),
                testing::MatchesRegex("(b3){51}b1b1<(s3){101}s2>(b3){50}b1"));
}

TEST(Paired, WhatARoundDoesToEveryRowIsNoErrorOfTheirDifferences) {
    std::mt19937 random{1};
    std::normal_distribution<double> noise{1, 0.01};
    std::vector<std::vector<Observation>> rows(4);
    for (std::size_t round = 0; round < 30; ++round) {
        const double slowdown = round % 2 == 0 ? 1 : 1.5;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            rows[row].push_back({round, (row == 3 ? 44 : 40) * slowdown * noise(random)});
        }
    }
    const std::vector<Uncertain> paired = estimate_paired(rows);
    EXPECT_NEAR(paired[3].value / paired[0].value, 1.1, 0.01);
    EXPECT_LT(half_width(paired[0], tail_of_95), 0.6);
    EXPECT_GT(half_width(estimate_paired({rows[0]}).at(0), tail_of_95), 5);
}

TEST(Paired, CopiesAreToldApartNoMoreOftenThanTheIntervalsAllow) {
    std::mt19937 random{1};
    std::lognormal_distribution<double> noise{0, 0.1};
    for (const std::size_t count : {2U, 8U}) {
        int apart = 0;
        for (int trial = 0; trial < 1000; ++trial) {
            std::vector<std::vector<Observation>> rows(count);
            for (std::size_t round = 0; round < 20; ++round) {
                const double slowdown = noise(random);
                for (std::vector<Observation>& row : rows) {
                    row.push_back({round, 40 * slowdown * noise(random)});
                }
            }
            const std::vector<Uncertain> paired = estimate_paired(rows);
            apart += std::abs(paired[0].value - paired[1].value) >
                             half_width(paired[0], tail_of_95) + half_width(paired[1], tail_of_95)
                         ? 1
                         : 0;
        }
        EXPECT_LE(apart, 30) << count;
    }
}

/// Its passes take `time_ns`, and note its name.
Variant noted_variant(const char* name, double time_ns) {
    return {.name = name,
            .pass =
                [=](const Scenario& scenario, const Timed& /*timed*/) {
                    if (time_ns < 0) {
                        throw std::runtime_error{"out of luck"};
                    }
                    turns += name + scenario.name;
                    return Sample{time_ns, {{counter::ranges, 10}, {counter::baseline_ns, 100}}};
                },
            .least_passes = 40};
}

TEST(FamilyRounds, EveryRowTakesOneTurnInEachRoundInRandomOrderAndOneMayFailAlone) {
    const Family family{"f",
                        {{"1"}, {"2"}},
                        {noted_variant("a", 300), noted_variant("b", 500), noted_variant("c", -1)}};
    std::vector<RowSpec> rows;
    for (const Scenario& scenario : family.scenarios) {
        for (const Variant& variant : family.variants) {
            rows.push_back({&family, &variant, &scenario});
        }
    }
    turns.clear();
    std::vector<Measurement> measured = FamilyRounds{rows}.measure({}, [](double /*done*/) {});
    EXPECT_THAT(turns, testing::MatchesRegex("((a1b1|b1a1)(a2b2|b2a2)){40}"));
    EXPECT_THAT(turns, testing::AllOf(HasSubstr("a1b1"), HasSubstr("b1a1")));
    EXPECT_DOUBLE_EQ(measured[1].overhead_ns.value, 40);
    EXPECT_EQ(measured[2].error, "out of luck");
    EXPECT_GT(measured[0].counters["floor_ns"], 0);
    EXPECT_EQ(measured[0].counters["floor_ns"], measured[4].counters["floor_ns"]);
}

}  // namespace
}  // namespace tare::harness
