// Times here are made up. The selfcheck family checks the harness against real ones.

#include <gmock/gmock.h>

#include <tare/detail/pages.hpp>

#include "harness/benchmarks/row_benchmark.hpp"
#include "harness/measure/footprint.hpp"
#include "harness/measure/heap.hpp"
#include "harness/measure/jitter.hpp"
#include "harness/measure/paired_rounds.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "scenarios/models/models.hpp"

namespace tare::harness {
namespace {

using scenarios::iterate;
using scenarios::NoProbe;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Footprints : public testing::Test {
protected:
    void SetUp() override {
        if (!heap_is_counted()) {
            GTEST_SKIP() << "a sanitizer has taken over malloc";
        }
        steady_heap();
    }

    static Footprint of(Family (*make)(const std::vector<Scenario>&), const std::string& name) {
        const Family family = make(standard_scenarios(false));
        const auto variant = std::ranges::find(family.variants, name, &Variant::name);
        const RowTrial row{{&family, &*variant, &family.scenarios.front()}};
        return measure_footprint(row.trial(), make_plan(row.trial(), family.least_sample_bytes));
    }
};

TEST_F(Footprints, ARangeTakesTwelveBytesAndNoAllocation) {
    const Footprint footprint = of(ladder_family, "tare");
    EXPECT_NEAR(footprint.bytes, 12.01, 0.01);
    EXPECT_EQ(footprint.allocations, 0);
}

TEST_F(Footprints, The2018EventsHaveTheirPublishedSize) {
    EXPECT_NEAR(of(ladder_family, "const_char").bytes, 2 * 40, 0.01);
}

TEST_F(Footprints, ReadingAPageDoesNotSpareItsFaultAndWritingDoes) {
    const double one_per_page = 12.0 / static_cast<double>(sysconf(_SC_PAGESIZE));
    EXPECT_GT(of(alloc_family, "read_touch").faults, one_per_page / 2);
    EXPECT_LT(of(alloc_family, "write_touch").faults, one_per_page / 20);
}

TEST_F(Footprints, TheFastPathSparesAllocations) {
    EXPECT_EQ(of(schema_family, "control").allocations, 0);
    EXPECT_LE(of(schema_family, "fast_path").allocations, -3);
}

struct CountingObserver final : RefillObserver {
    std::size_t refills = 0;

    void refill_begins() noexcept override {}
    void refill_ends(std::size_t /*bytes*/) noexcept override { ++refills; }
};

TEST(Plan, EndsJustBeforeARefill) {
    Workload workload = scenarios::make_deep_wide(1);
    const auto subject = shipped_subject<scenarios::PushPopProbe>();
    const Trial trial{*subject, &iterate<NoProbe<>>, workload, 11};
    const Plan plan = make_plan(trial, 4 * detail::block_bytes);
    ASSERT_TRUE(plan.whole_blocks);

    CountingObserver observer;
    trial.begin_recording(&observer);
    subject->loop()(workload, plan.iterations - 1);
    const std::size_t refills = observer.refills;
    EXPECT_GE(refills, 4U);
    subject->loop()(workload, 3);
    EXPECT_EQ(observer.refills, refills + 1);
}

TEST(Trial, RefusesASampleThatMissedRanges) {
    Workload workload = scenarios::make_empty();
    const auto subject = shipped_subject<NoProbe<>>();
    const Trial trial{*subject, &iterate<NoProbe<>>, workload, 100};
    const Plan plan{.iterations = 10, .slice = 3, .whole_blocks = true};
    EXPECT_THAT([&] { PairedRounds(trial, plan).take_sample([](bool) {}); },
                ThrowsMessage<std::runtime_error>(HasSubstr("recorded 0 of 1000 ranges")));
    EXPECT_THROW(measure_jitter(trial, plan), std::runtime_error);
}

TEST(Trial, RefusesASubjectThatChangesTheResult) {
    Workload workload = scenarios::make_elementwise();
    Subject meddler{[](Workload& victim, std::size_t iterations) {
        iterate<NoProbe<>>(victim, iterations);
        victim.output(0).values()[0] += 1;
    }};
    const Trial trial{meddler, &iterate<NoProbe<>>, workload, 128};
    EXPECT_THAT([&] { measure_footprint(trial, {1, 1, true}); },
                ThrowsMessage<std::runtime_error>(HasSubstr("result differs")));
}

double made_up_time = 0;

/// Adds 5 ms to the time at each refill.
struct SlowSource final : detail::MappedSource {
    detail::Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        made_up_time += 5e6;
        return detail::map_pages(detail::block_bytes);
    }
};

/// The baseline takes 40 ns a range and the subject 7 more. Each read of the timer takes 25.
template <class Probe, int ns_per_range>
void made_up_loop(Workload& workload, std::size_t iterations) {
    iterate<Probe>(workload, iterations);
    made_up_time += static_cast<double>(iterations * 100 * ns_per_range);
}

TEST(PairedRounds, FindsACostPerRangeAndAStallPerBlock) {
    Workload workload = scenarios::make_empty();
    RecorderSubject subject{&made_up_loop<scenarios::PushPopProbe, 47>, detail::shipped_channel,
                            source_subject<SlowSource>()->setup()};
    const Trial trial{subject, &made_up_loop<NoProbe<>, 40>, workload, 100,
                      []() noexcept { return made_up_time += 25; }};
    const Plan plan = make_plan(trial, 0);
    PairedRounds rounds{trial, plan};
    for (int sample = 0; sample < 10; ++sample) {
        rounds.take_sample([](bool) {});
    }
    const double ranges_per_block = detail::block_bytes / 12.0;
    EXPECT_NEAR(rounds.result().per_unit_ns.value, 7 + 5e6 / ranges_per_block, 1.5);
    EXPECT_DOUBLE_EQ(rounds.result().baseline_ns, 4000);

    const Jitter jitter = measure_jitter(trial, plan);
    EXPECT_EQ(jitter.baseline.max, 4025);
    EXPECT_EQ(jitter.subject.p99, 4725);
    EXPECT_EQ(jitter.subject.p999, 5'004'725);
}

TEST(PairedRounds, BothSidesDoEqualWorkInShortTurnsOfEitherOrder) {
    static std::string turns;
    turns.clear();
    Workload workload;
    Subject subject{[](Workload&, std::size_t n) { turns += "s" + std::to_string(n); }};
    const Trial trial{subject, [](Workload&, std::size_t n) { turns += "b" + std::to_string(n); },
                      workload, 1};
    PairedRounds{trial, {.iterations = 302, .slice = 3, .whole_blocks = true}}.take_sample(
        [](bool) {});
    EXPECT_THAT(turns, testing::MatchesRegex("b1(s3b3|b3s3){100}(s2b2|b2s2)"));
    EXPECT_THAT(turns, HasSubstr("s3s3"));
    EXPECT_THAT(turns, HasSubstr("b3b3"));
}

}  // namespace
}  // namespace tare::harness
