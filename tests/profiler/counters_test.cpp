#include <limits>
#include <thread>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Counters, TheirValuesComeBackFromEveryFormat) {
    int evaluated = 0;
    TARE_COUNTER("heap", ++evaluated);
    EXPECT_EQ(evaluated, 0);
    Recording recording;
    {
        TARE_RANGE("load");
        TARE_COUNTER("heap", std::size_t{1} << 40);
        std::jthread{[] { TARE_COUNTER("heap", -0.1); }}.join();
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
        TARE_COUNTER("heap", 7);
        TARE_COUNTER("queue \"a\"", 1e300);
    }
    const Trace trace = recording.stop();
    const test::Scratch scratch;
    for (const char* file : {"t.tare", "t.json"}) {
        trace.save(scratch / file);
        const Summary summary = summarize(load_trace(scratch / file));
        EXPECT_THAT(summary.counters,
                    ElementsAre(FieldsAre("heap", "", 3, -0.1, 0x1p40, 7),
                                FieldsAre("queue \"a\"", "", 1, 1e300, 1e300, 1e300)));
        EXPECT_EQ(summary.total.calls, 1U);
    }
    EXPECT_THAT(test::read_file(scratch / "t.json"),
                testing::ContainsRegex(R"("ph":"C","name":"heap",[^}]*"args":\{"value":7\}\})"));
}

TEST(Counters, ValuesThatAreNotFiniteOrFindNoRoomAreCounted) {
    for (const WhenFull when_full : {WhenFull::drop, WhenFull::keep_newest}) {
        Recording recording{{.memory_limit = 512 << 10, .when_full = when_full}};
        for (int value = 0; value < 100'000; ++value) {
            TARE_COUNTER("many", value);
        }
        const Summary summary = summarize(recording.stop());
        EXPECT_GT(summary.dropped_marks, 0U);
        EXPECT_EQ(summary.counters.at(0).values + summary.dropped_marks, 100'000U);
    }
    Recording recording;
    TARE_COUNTER("odd", std::numeric_limits<double>::quiet_NaN());
    TARE_COUNTER("odd", std::numeric_limits<double>::infinity());
    const Summary summary = summarize(recording.stop());
    EXPECT_THAT(summary.counters, testing::IsEmpty());
    EXPECT_EQ(summary.skipped_events, 2U);
}

TEST(Counters, EachSeriesOfAnotherToolsCounterIsOneOfItsOwn) {
    const test::Scratch scratch;
    const Summary summary = summarize(load_trace(scratch.write("t.json", R"([
        {"ph": "C", "name": "pets", "pid": 1, "ts": 20, "args": {"cats": 1, "dogs": "2.5", "note": "none"}},
        {"ph": "C", "name": "pets", "pid": 1, "ts": 10, "args": {"cats": 4}},
        {"ph": "C", "name": "pets", "id": 3, "pid": 1, "ts": 10, "args": {"value": 9}},
        {"ph": "C", "name": "empty", "pid": 1, "ts": 10}])")));
    EXPECT_THAT(summary.counters, ElementsAre(FieldsAre("pets 3", "", 1, 9, 9, 9),
                                              FieldsAre("pets cats", "", 2, 1, 4, 1),
                                              FieldsAre("pets dogs", "", 1, 2.5, 2.5, 2.5)));
    EXPECT_EQ(summary.skipped_events, 1U);
}

}  // namespace
}  // namespace tare
