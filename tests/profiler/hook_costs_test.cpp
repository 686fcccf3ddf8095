// Taking the cost of another runtime's hook off the times.

#include <map>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/model/input_text.hpp"
#include "profiler/record/hook_meter.hpp"
#include "profiler/record/name_table.hpp"
#include "profiler/record/own_time.hpp"
#include "tests/profiler/scripted.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using detail::Hook;
using testing::ElementsAre;
using testing::Pair;

std::map<std::string, std::int64_t> overhead_by_name(const Trace& trace) {
    std::map<std::string, std::int64_t> overheads;
    for (const SummaryRow& row : summarize(trace).rows) {
        overheads[row.name] = row.measured.self_ns - row.times().self_ns;
    }
    return overheads;
}

void script_hook_cost(Hook hook, detail::Word inside_ns, detail::Word outside_ns) {
    constexpr detail::Word calls = detail::HookCosts::priced_calls;
    record_extension(
        writer_of(Scripted::Recorder::State::cursor()), detail::Extension::hook_costs,
        detail::HookCosts{static_cast<detail::Word>(hook), calls * inside_ns, calls * outside_ns});
}

TEST(HookCosts, EachKindOfCallHasItsLatestPriceInEveryFormatAndOtherRangesHaveNone) {
    Scripted script{{.event_ns = 10}};
    std::int64_t now_ns = 0;
    const auto call = [&](Hook hook, const char* name) {
        script.at(now_ns += 1000)
            .emit<detail::Kind::begin, detail::InternedNames>(intern_for(hook, name).id);
        script.at(now_ns += 1000).pop();
    };
    script.push("parent");
    script_hook_cost(Hook::python_function, 20, 50);
    script_hook_cost(Hook::c_function, 3, 4);
    call(Hook::python_function, "function");
    call(Hook::c_function, "len");
    call(Hook::none, "len");
    script_hook_cost(Hook::python_function, 40, 100);
    call(Hook::python_function, "function");
    const Trace trace = script.at(now_ns + 1000).pop().trace();

    const Scratch scratch;
    trace.save(scratch / "t.tare");
    trace.save(scratch / "t.json");
    for (const Trace& each :
         {trace, load_trace(scratch / "t.tare"), load_trace(scratch / "t.json")}) {
        EXPECT_THAT(overhead_by_name(each),
                    ElementsAre(Pair("function", 2 * 10 + 20 + 40), Pair("len", 2 * 10 + 3),
                                Pair("parent", 5 * 10 + 50 + 4 + 100)));
        EXPECT_THAT(summarize(each).range_cost_ns,
                    testing::Optional(testing::DoubleNear(2 * 10 + (70 + 7 + 140) / 3.0, 0.01)));
    }
}

TEST(HookCosts, OwnTimeCountsEvenIfItWasSoLongThatTheColdPathRanAfterIt) {
    constexpr std::int64_t own_ns = 1'000'000'000;
    Scripted script{{.event_ns = 10}};
    script.push("parent").at(500);
    {
        detail::Cursor& cursor = Scripted::Recorder::State::cursor();
        const detail::OwnTime own_time{cursor, cursor.epoch()};
        script.at(500 + own_ns);
    }
    EXPECT_THAT(overhead_by_name(script.at(1000 + own_ns).pop().trace()),
                ElementsAre(Pair("parent", own_ns + 10)));
}

TEST(HookCosts, ASampledCallHasTheMeanPriceAndTheCalibrationsAreNoRow) {
    const Scratch scratch;
    Recording recording{{.mode = sampling_mode()}};
    {
        TARE_RANGE("parent");
        const std::optional<detail::HookMeter> meter = detail::HookMeter::of_this_thread();
        if (!meter) {
            FAIL() << "a sampled thread has no meter";
        }
        for (const double scale : {1, 3}) {
            meter->record(Hook::python_function, {10 * scale, 25 * scale});
        }
        for (int call = 0; call < 100; ++call) {
            detail::Shipped::push(intern_for(Hook::python_function, "function"));
            pop();
        }
    }
    recording.stop().save(scratch / "t.tare");
    const Summary summary = summarize(load_trace(scratch / "t.tare"), {.sort_by = SortBy::name});
    ASSERT_EQ(summary.rows.size(), 2U);
    // The uncertainty is a fifth of the overhead, however few samples there were.
    EXPECT_EQ(summary.rows[0].self_uncertainty_ns, 100 * 20 / 5);
    EXPECT_EQ(summary.rows[1].self_uncertainty_ns, 100 * 50 / 5);
    EXPECT_EQ(summary.range_cost_ns, 70);
}

TEST(HookCosts, APythonProgramsRecordingOfVersionFourKeepsItsCorrection) {
    // Each has the module and 1,000 calls of `work`, and was saved with that cost for a range.
    for (const auto& [file, cost_ns] :
         {std::pair{"python_format_4.tare", 89.7}, {"python_sampled_format_4.tare", 72.3}}) {
        const Summary summary = summarize(load_trace(std::string{TARE_FIXTURES "/"} + file),
                                          {.sort_by = SortBy::calls});
        ASSERT_EQ(summary.rows.size(), 2U);
        EXPECT_EQ(summary.rows[0].name, "work");
        EXPECT_EQ(summary.rows[0].calls, 1000U);
        EXPECT_THAT(summary.range_cost_ns, testing::Optional(testing::DoubleNear(cost_ns, 0.1)));
    }
}

TEST(HookCosts, TheClockThatIsNotCorrectedHasNoMeter) {
    const Recording recording{{.clock = Clock::tsc}};
    TARE_RANGE("joined");
    EXPECT_EQ(detail::HookMeter::of_this_thread().has_value(), !detail::tsc_unavailable().empty());
}

TEST(HookCosts, ASampledOperatorKeepsItsShapes) {
    const auto run = [](std::vector<detail::InputText> inputs) {
        detail::Shipped::push(
            intern_for(Hook::torch_operator, name_with_shapes("aten::add", inputs)));
        pop();
    };
    Recording recording{{.mode = sampling_mode()}};
    run({{"float", "[8,50]", "[50,1]", ""}, {"Scalar", "[]", "[]", "1"}});
    run({{"float", "[8,50]", "[1,8]", ""}, {"Scalar", "[]", "[]", "2"}});
    run({{"int", "[2]", "[]", ""}, {}});
    const Trace trace = recording.stop();
    EXPECT_THAT(summarize(trace).rows, ElementsAre(testing::Field(&SummaryRow::name, "aten::add")));
    EXPECT_THAT(summarize(trace, {GroupBy::shape, SortBy::calls}).rows,
                ElementsAre(testing::Field(&SummaryRow::shape, "float[8,50], Scalar"),
                            testing::Field(&SummaryRow::shape, "int[2], Other")));
}

}  // namespace
}  // namespace tare::test
