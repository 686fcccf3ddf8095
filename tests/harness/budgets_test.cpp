#include "harness/judge/budgets.hpp"

#include <gmock/gmock.h>

#include "harness/judge/reports.hpp"
#include "harness/runs/results.hpp"
#include "tests/harness/made_up_run.hpp"
#include "tests/scratch.hpp"

namespace tare::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Results process_with(double bytes, const std::string& cpu_model = "A") {
    Entry entry = test::profiler("f/v/s", 50);
    entry.counters["bytes_per_range"] = bytes;
    return {{{"cpu_model", cpu_model}}, {entry}, {}};
}

TEST(Budgets, EachFormatOpensWhole) {
    const std::vector<Budget> first = read_budgets(test::fixture("budgets_format_1.json"));
    ASSERT_EQ(first.size(), 12U);
    EXPECT_EQ(first[1].name + first[1].counter, "ladder/tare/emptybytes_per_range");
    EXPECT_EQ(first[1].max, 12.1);
    const std::vector<Budget> second = read_budgets(test::fixture("budgets_format_2.json"));
    ASSERT_EQ(second.size(), 2U);
    EXPECT_EQ(second[1].cpu_model, "Made-up CPU (family 6, model 1)");
}

TEST(Budgets, OnlyAClearExcessBreaksOne) {
    const auto broken = [](const std::string& name, const std::vector<Results>& processes) {
        return check_budgets({{name, "bytes_per_range", 12.1}}, processes).at(0).is_broken;
    };
    EXPECT_TRUE(broken("f/v", {process_with(16)}));
    EXPECT_FALSE(broken("f/v", {process_with(12)}));
    EXPECT_FALSE(broken("f/v", {process_with(12), process_with(13)}));
    EXPECT_FALSE(broken("f/v/", {process_with(16)}));
}

TEST(Budgets, OneOnTimeHoldsOnItsOwnCpuAndIsSkippedVisiblyOnAnyOther) {
    const std::vector<Budget> budgets{{"f/v", "overhead_ns", 30, "A"}};
    EXPECT_THAT(broken_budgets(check_budgets(budgets, {process_with(12, "A")})),
                ElementsAre(HasSubstr("overhead_ns is 50, over 30")));
    const std::vector<CheckedBudget> elsewhere = check_budgets(budgets, {process_with(12, "B")});
    EXPECT_THAT(broken_budgets(elsewhere), IsEmpty());
    EXPECT_THAT(skipped_budgets(elsewhere),
                ElementsAre("Budget skipped, because it holds only on A: f/v:overhead_ns."));
}

TEST(Budgets, OneOnTheFloorRatioOutlastsANeighbourOnTheCore) {
    // One clock on one machine: 3.9 floors with the core to itself, and 4.6 beside a neighbour.
    const auto is_broken_at = [](double ratio, std::size_t processes) {
        Entry entry = test::profiler("f/v/s", 25 * ratio);
        entry.counters["floor_ns"] = 25;
        entry.counters["floor_ratio"] = ratio;
        const std::vector<Results> run(processes, {{{"cpu_model", "A"}}, {entry}, {}});
        return check_budgets({{"f/v", "floor_ratio", 4, "A"}}, run).at(0).is_broken;
    };
    for (const std::size_t processes : {1U, 8U}) {
        EXPECT_FALSE(is_broken_at(4.6, processes));
        EXPECT_TRUE(is_broken_at(5.5, processes));
    }
}

TEST(Budgets, OneOnWhatTheRunLacksIsSkippedVisibly) {
    const std::vector<CheckedBudget> checked = check_budgets(
        {{"f", "instructions_per_range", 1}, {"g", "bytes_per_range", 1}}, {process_with(12)});
    EXPECT_THAT(broken_budgets(checked), IsEmpty());
    EXPECT_THAT(skipped_budgets(checked),
                ElementsAre(HasSubstr("the run has no instructions_per_range: f:"),
                            HasSubstr("the run has no such row: g:")));
}

TEST(Budgets, AFailedSelfCheckSkipsTimesButNotCounts) {
    Results process = process_with(16);
    process.entries.push_back(test::failed_check());
    const std::vector<CheckedBudget> checked =
        check_budgets({{"f", "overhead_ns", 30, "A"}, {"f", "bytes_per_range", 13}}, {process});
    EXPECT_THAT(skipped_budgets(checked), ElementsAre(HasSubstr("self-check")));
    EXPECT_THAT(broken_budgets(checked), ElementsAre(HasSubstr("bytes_per_range is 16")));
}

TEST(Budgets, OneOnTimeMustNameItsCpu) {
    const test::Scratch scratch;
    const std::string path = scratch.write(
        "b.json",
        R"({"tare_budgets": 2, "budgets": [{"name": "f", "counter": "floor_ratio", "max": 1}]})");
    EXPECT_THAT([&] { read_budgets(path); }, testing::ThrowsMessage<std::runtime_error>(
                                                 HasSubstr("budget 1: floor_ratio is a time")));
}

/// The run keeps our budgets, and would not with twice the bytes.
void expect_our_budgets_fit(const std::filesystem::path& path) {
    const std::vector<Budget> ours = read_budgets(test::fixture("../../results/budgets.json"));
    Results run = read_results(path);
    EXPECT_THAT(broken_budgets(check_budgets(ours, {run})), IsEmpty());
    for (Entry& entry : run.entries) {
        entry.counters["bytes_per_range"] *= 2;
    }
    EXPECT_THAT(broken_budgets(check_budgets(ours, {run})),
                testing::Contains(HasSubstr("ladder/tare/empty")));
}

TEST(Budgets, OursFitTheReferenceRun) {
    expect_our_budgets_fit(test::fixture("../../results/reference.json"));
}

TEST(Budgets, OursFitARunOfAnotherCpu) {
    if (!exists(test::sample("runs"))) {
        GTEST_SKIP() << test::sample("runs") << " is not here";
    }
    expect_our_budgets_fit(test::sample("runs/xeon.json"));
}

}  // namespace
}  // namespace tare::harness
