// Counts, plans, and the checks on a sample.

#include <gmock/gmock.h>

#include <tare/strategies/alloc/pooled.hpp>
#include <tare/strategies/alloc/vector.hpp>

#include "harness/benchmarks/families.hpp"
#include "harness/measure/footprint.hpp"
#include "harness/measure/heap.hpp"
#include "harness/measure/jitter.hpp"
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
        Workload workload = family.scenarios.front().make();
        const RowTrial row{{&family, &*variant, &family.scenarios.front()}, workload};
        return measure_footprint(row.trial(), make_plan(row.trial()));
    }
};

TEST_F(Footprints, ARangeTakesTwelveBytesAndNoAllocation) {
    // The readings of a thread's usage come by the clock, so their bytes vary with the machine.
    EXPECT_NEAR(of(ladder_family, "tare_without_usage").bytes, 12.03, 0.03);
    EXPECT_EQ(of(ladder_family, "tare").allocations, 0);
}

TEST_F(Footprints, ARowInFreshMemoryLeavesThePoolToTheRowsThatRecycleIt) {
    static_cast<void>(of(ladder_family, "tare"));
    static_cast<void>(of(ladder_family, "tare_fresh"));
    auto& pool = detail::immortal<detail::PooledAlloc>();
    const detail::Memory spare = pool.reuse();
    ASSERT_FALSE(spare.empty());
    pool.release(spare);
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

TEST(Plan, OfABufferThatDoublesEndsJustBeforeItIsCopied) {
    Workload workload = scenarios::make_empty();
    detail::Setup setup = default_setup();
    setup.source = &detail::immortal<detail::VectorAlloc>();
    setup.reads_usage = false;  // Readings come by time, so a busy machine would move the copy.
    const auto subject = std::make_unique<RecorderSubject>(&iterate<scenarios::PushPopProbe>,
                                                           detail::shipped_channel, setup);
    const Trial trial{*subject, &iterate<NoProbe<>>, workload, 100};
    const Plan plan = make_plan(trial);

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
    const Plan plan{.iterations = 10, .slice = 3};
    std::mt19937 random{1};
    EXPECT_THAT([&] { take_sample(trial, plan, random); },
                ThrowsMessage<std::runtime_error>(HasSubstr("recorded 0 of 1000 ranges")));
    EXPECT_THROW(IterationTimes{}.add_recording(trial, plan, 10), std::runtime_error);
}

TEST(Trial, RefusesASubjectThatChangesTheResult) {
    Workload workload = scenarios::make_elementwise();
    Subject meddler{[](Workload& victim, std::size_t iterations) {
        iterate<NoProbe<>>(victim, iterations);
        victim.output(0).values()[0] += 1;
    }};
    const Trial trial{meddler, &iterate<NoProbe<>>, workload, 128};
    EXPECT_THAT([&] { measure_footprint(trial, {1, 1}); },
                ThrowsMessage<std::runtime_error>(HasSubstr("result differs")));
}

}  // namespace
}  // namespace tare::harness
