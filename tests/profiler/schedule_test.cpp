#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/profiler/decoded.hpp"

namespace tare::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> traces_of(const Schedule& schedule, int steps) {
    std::vector<std::string> traces;
    {
        ScheduledRecording scheduled{schedule,
                                     [&](const Trace& trace) { traces.push_back(outline(trace)); }};
        for (int step = 0; step < steps; ++step) {
            {
                TARE_RANGE_DYNAMIC(std::to_string(step));
            }
            scheduled.step();
        }
    }
    return traces;
}

TEST(Schedule, SkipsWaitsWarmsUpRecordsAndRepeats) {
    EXPECT_THAT(traces_of({.wait = 1, .warmup = 1, .active = 2, .repeat = 2, .skip_first = 3}, 30),
                ElementsAre("5 6 ~ProfilerStep#5 ~ProfilerStep#6",
                            "9 10 ~ProfilerStep#9 ~ProfilerStep#10"));
}

TEST(Schedule, TheFirstWaitCanBeSkipped) {
    EXPECT_THAT(traces_of({.wait = 2, .skip_first = 1, .skip_first_wait = true}, 6),
                ElementsAre("1 ~ProfilerStep#1", "4 ~ProfilerStep#4"));
}

TEST(Schedule, ALoopThatEndsInACycleHandsOverWhatItRecorded) {
    EXPECT_THAT(traces_of({.warmup = 1, .active = 5}, 2),
                ElementsAre("1 ~ProfilerStep#1 ~ProfilerStep#2"));
    EXPECT_THAT(traces_of({.warmup = 3, .active = 5}, 2), ElementsAre());
}

TEST(Schedule, AStepThatIsLeftPartWayIsHandedOver) {
    std::vector<std::string> traces;
    {
        const ScheduledRecording scheduled{
            {.active = 3}, [&](const Trace& trace) { traces.push_back(outline(trace)); }};
        TARE_RANGE("work");
    }
    EXPECT_THAT(traces, ElementsAre("work ~ProfilerStep#0"));
}

TEST(Schedule, GoesOnAfterItsCallbackThrows) {
    int calls = 0;
    ScheduledRecording scheduled{{.repeat = 2}, [&](const Trace&) {
                                     if (++calls == 1) {
                                         throw std::runtime_error{"the disk is full"};
                                     }
                                 }};
    EXPECT_THROW(scheduled.step(), std::runtime_error);
    scheduled.step();
    EXPECT_EQ(calls, 2);
}

TEST(Schedule, RefusesNonsense) {
    EXPECT_THROW(traces_of({.active = 0}, 1), std::invalid_argument);
    EXPECT_THROW(traces_of({.wait = -1}, 1), std::invalid_argument);
}

}  // namespace
}  // namespace tare::test
