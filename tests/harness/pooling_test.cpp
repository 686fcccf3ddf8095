#include "harness/judge/pooling.hpp"

#include <cmath>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/harness/made_up_run.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using test::entry;
using test::profiler;
using test::run_of;

void expect_every_stored_counter(const char* file, const harness::Run& run) {
    const auto stored = nlohmann::json::parse(test::read_file(test::fixture(file)))["benchmarks"];
    for (std::size_t index = 0; index < stored.size(); ++index) {
        // Counters are the fractional numbers, but for Google Benchmark's two times.
        for (const auto& [key, value] : stored[index].items()) {
            if (value.is_number_float() && !key.ends_with("_time")) {
                EXPECT_EQ(run.rows.at(index).counters.at(key), value.get<double>()) << key;
            }
        }
    }
}

TEST(Reader, OpensFormatOneWhole) {
    const harness::Run run = read_run(test::fixture("run_format_1.json"));
    ASSERT_EQ(run.rows.size(), 4U);
    EXPECT_EQ(run.rows[2].name, "alloc/read_touch/empty/manual_time");
    EXPECT_EQ(run.rows[2][counter::ranges], 100);
    EXPECT_NEAR(run.rows[2][counter::page_faults], 2.9, 0.1);
    expect_every_stored_counter("run_format_1.json", run);
    EXPECT_EQ(run.rows[3].status, Status::unavailable);
    EXPECT_EQ(run.fact(context_key::benchmark_version), "1.7.1");
}

TEST(Reader, OpensFormatTwoWholeAndShowsTheIntervalsThatItHolds) {
    const harness::Run run = read_run(test::fixture("run_format_2.json"));
    ASSERT_EQ(run.rows.size(), 5U);
    EXPECT_TRUE(run.context.contains("tare_incidental/ladder"));
    expect_every_stored_counter("run_format_2.json", run);
    for (const Row& row : run.rows) {
        EXPECT_NEAR(row.overhead.low, row[counter::overhead_lo_ns], 1e-6);
        EXPECT_NEAR(row.overhead.high, row[counter::overhead_hi_ns], 1e-6);
    }
}

TEST(Reader, OpensFormatThreeWholeAndShowsTheIntervalsThatItHolds) {
    const harness::Run run = read_run(test::fixture("run_format_3.json"));
    ASSERT_EQ(run.rows.size(), 3U);
    expect_every_stored_counter("run_format_3.json", run);
    EXPECT_NEAR(run.rows[2].overhead.low, run.rows[2][counter::overhead_lo_ns], 1e-6);
}

Context migrated_context(const Entry& stored) {
    Results results{{}, {stored}, {}};
    migrate(results);
    return results.context;
}

TEST(Reader, ARunOfFormatOneKeepsTheWarningsThatItWasPrintedWith) {
    EXPECT_THAT(migrated_context(test::stored_entry("f/v/s", 1, 1, {{"whole_blocks", 0}}))
                    .at("tare_caveat"),
                testing::ContainsRegex("overcharged.*f/v/s"));
    // Its interval holds the known cost, but the figure itself is 15% off.
    EXPECT_EQ(migrated_context(test::stored_entry("f/v/s", 1150, 200, {{"known_ns", 1000}}))
                  .at("tare_distrust"),
              "f/v/s found 1150 ns of a known 1000 ns: distrust this run.");
    EXPECT_THAT(migrated_context(test::stored_entry("f/v/s", 1050, 1,
                                                    {{"known_ns", 1000}, {"whole_blocks", 1}})),
                testing::IsEmpty());
}

TEST(Reader, AnIntervalOfFormatOneGainsAnAllowanceThatNoSamplingRemoves) {
    const auto shown = [](double stored) {
        return run_of({entry("f/v/s", 100, stored)}).rows.at(0).overhead.half_width();
    };
    // The manual allows a few percent for layout and a shared core, as an independent error.
    EXPECT_THAT(shown(0), testing::AllOf(testing::Gt(3), testing::Lt(5)));
    EXPECT_NEAR(shown(4), std::hypot(4, shown(0)), 1e-9);
}

double half_width_of(const std::vector<double>& overheads, double samples) {
    std::vector<Entry> repetitions;
    repetitions.reserve(overheads.size());
    for (const double overhead : overheads) {
        repetitions.push_back(
            entry("f/v/s", overhead, 4, {{"layout_ns", 0}, {"samples", samples}}));
    }
    return run_of(repetitions).rows.at(0).overhead.half_width();
}

TEST(Pooling, RepetitionsThatAgreeNarrowTheIntervalByTheRealNumberOfSamples) {
    // Four halve the error. Of 10 samples 6 are kept, and t is 2.571 at 5 degrees of freedom and
    // 2.086 at 20. Of 100 samples 60 are kept, and t is 2.001 at 59 and 1.970 at 236.
    EXPECT_NEAR(half_width_of({50, 51, 49, 50}, 10), 2 * 2.086 / 2.571, 0.002);
    EXPECT_NEAR(half_width_of({50, 51, 49, 50}, 100), 2 * 1.970 / 2.001, 0.002);
}

TEST(Pooling, RepetitionsThatDisagreeWidenIt) {
    // Their standard error is 6.45, and t is 3.18 at 3 degrees of freedom.
    EXPECT_NEAR(half_width_of({35, 45, 55, 65}, 10), 6.45 * 3.18, 0.5);
}

TEST(Pooling, RepetitionsThatDifferOnlyAsTheirFloorsDoAgree) {
    std::vector entries{profiler("f/v/s", 40, 1), profiler("f/v/s", 80, 2)};
    entries[1].counters["floor_ns"] = 40;
    const Row row = run_of(entries).rows.at(0);
    EXPECT_DOUBLE_EQ(row.overhead.value, 60);
    EXPECT_DOUBLE_EQ(row[counter::floor_ratio], 2);
    EXPECT_LT(row.overhead.half_width(), 1.5);
}

TEST(Pooling, AnOverheadFarBelowZeroIsKeptButGivesNoNegativeTime) {
    const Row row = run_of({profiler("f/v/s", -150, 400), profiler("f/v/s", -250, 400)}).rows.at(0);
    EXPECT_DOUBLE_EQ(row.overhead.value, -200);
    EXPECT_EQ(row.real_time_ns, 0);
}

TEST(Pooling, ARowThatIsTimedWholeOwesNothingToItsFloor) {
    std::vector entries{profiler("f/v/s", 100, 1), profiler("f/v/s", 100, 1)};
    entries[1].counters["floor_ns"] = 30;
    entries[0].counters["baseline_p50_ns"] = entries[1].counters["baseline_p50_ns"] = 0;
    EXPECT_LT(run_of(entries).rows.at(0).overhead.half_width(), 1);
}

TEST(Pooling, AFamilyThatOneProcessAskedForIsNotIncidental) {
    const Results caught{{{"tare_incidental/f", "yes"}}, {entry("f/v/s", 1)}, {}};
    EXPECT_TRUE(
        pool_run({caught, {{}, {entry("g/v/s", 1)}, {}}}).context.contains("tare_incidental/f"));
    EXPECT_FALSE(
        pool_run({caught, {{}, {entry("f/w/s", 1)}, {}}}).context.contains("tare_incidental/f"));
}

TEST(Pooling, AWorstCaseIsTheWorstOfAllAndAggregatesAreNoSamples) {
    std::vector entries{entry("f/v/s", 10), entry("f/v/s", 14), entry("f/v/s", 999)};
    for (Entry& each : entries) {
        each.counters["max_ns"] = each.counters["p50_ns"] = 10 * each.counters["overhead_ns"];
    }
    entries[2].aggregate = "stddev";
    const Row row = run_of(entries).rows.at(0);
    EXPECT_EQ(row[counter::overhead_ns], 12);
    EXPECT_EQ(row[counter::p50_ns], 120);
    EXPECT_EQ(row[counter::max_ns], 140);
}

TEST(Pooling, AggregatesAloneGiveWhatTheirRepetitionsWould) {
    std::vector aggregates{profiler("f/v/s", 50, 4), profiler("f/v/s", std::sqrt(500.0 / 3), 0)};
    aggregates[0].aggregate = "mean";
    aggregates[1].aggregate = "stddev";
    aggregates[0].iterations = aggregates[1].iterations = 4;
    EXPECT_NEAR(run_of(aggregates).rows.at(0).overhead.half_width(),
                half_width_of({35, 45, 55, 65}, 10), 1e-9);
}

TEST(Pooling, ARowFailsIfOneRepetitionDid) {
    Entry broken = entry("f/v/s", 0);
    broken.error = "no memory";
    EXPECT_EQ(run_of({entry("f/v/s", 7), broken}).rows.at(0).status, Status::failed);
}

}  // namespace
}  // namespace tare::harness
