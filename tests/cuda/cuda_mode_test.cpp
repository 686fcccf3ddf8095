// The shipped back end, on the double.

#include "profiler/cuda/cuda_mode.hpp"

#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <tare/analysis.hpp>

#include "scenarios/gpu/spin.hpp"
#include "tests/cuda/cudart_double.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/scratch.hpp"

namespace tare::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class CudaMode : public testing::Test {
protected:
    void SetUp() override { reset_gpus(); }
    void TearDown() override {
        EXPECT_EQ(gpus().live_events, 0);
        EXPECT_THAT(gpus().violations, testing::IsEmpty());
        reset_gpus();
    }

    static Options on(std::vector<int> devices = {}) {
        return {.mode = detail::cuda_mode_with(std::move(devices), fake_now)};
    }

    static void kernel(std::uint64_t nanoseconds, std::string_view name = "kernel") {
        TARE_RANGE_DYNAMIC(name);
        scenarios::launch_spin(nullptr, nanoseconds);
    }

    /// The spans on devices' lanes.
    static std::vector<Span> on_lanes(const Trace& trace, std::size_t host_spans) {
        const std::vector<Span> spans = spans_of(trace);
        return {spans.begin() + static_cast<std::ptrdiff_t>(host_spans), spans.end()};
    }
};

TEST_F(CudaMode, WithNoUsableGpuItSaysWhy) {
    for (const auto& [error, cause] : {std::pair{cudaErrorInsufficientDriver, "no NVIDIA driver"},
                                       {cudaErrorStubLibrary, "no NVIDIA driver"},
                                       {cudaErrorNoDevice, "no CUDA device"},
                                       {cudaErrorSystemDriverMismatch, "driver mismatch"}}) {
        gpus().count_error = error;
        EXPECT_THAT([] { cuda_mode(); }, ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
    }
    gpus().count_error = cudaSuccess;
    EXPECT_THAT([] { cuda_mode({8}); },
                ThrowsMessage<std::runtime_error>(HasSubstr("no CUDA device 8")));
    gpus().can_create_events = false;
    EXPECT_THAT([] { const Recording recording{on()}; },
                ThrowsMessage<std::runtime_error>(HasSubstr("device 0 cannot be used")));
}

TEST_F(CudaMode, AShortKernelAnHourInKeepsItsLengthAndPlace) {
    constexpr std::int64_t later_ns = 3'600'000'123'456;
    Recording recording{on()};
    gpus().now_ns += 1'000'000'001;
    kernel(5000);
    gpus().now_ns += later_ns;
    kernel(5000);
    const Trace trace = recording.stop();
    const std::vector<Span> spans = on_lanes(trace, 2);
    ASSERT_EQ(spans.size(), 2U);
    EXPECT_EQ(spans[1].end_ns - spans[1].start_ns, 5000);
    EXPECT_EQ(spans[1].start_ns - spans[0].start_ns, later_ns);
}

TEST_F(CudaMode, ARangeThatWaitsInTheQueueIsDrawnWhereItRan) {
    Recording recording{on()};
    gpus().now_ns += 500'000'000;
    kernel(1000);
    scenarios::launch_spin(nullptr, 7'000'000);  // In no range, so no span pushes the next along.
    kernel(1000);
    const Trace trace = recording.stop();
    const std::vector<Span> spans = on_lanes(trace, 2);
    EXPECT_NEAR(static_cast<double>(spans.at(1).start_ns - spans.at(0).start_ns), 7'001'000, 100);
}

TEST_F(CudaMode, OneFailedQueryLeavesOneRangeOut) {
    Recording recording{on()};
    gpus().failing_query = 3;
    kernel(1000, "a");
    kernel(2000, "b");
    kernel(4000, "c");
    const Trace trace = recording.stop();
    EXPECT_EQ(outline(trace), "a b c a c");
    const Summary summary = summarize(trace);
    EXPECT_EQ(summary.total.calls, 3U);
    EXPECT_EQ(summary.total.device.total_ns, 5000);
    EXPECT_EQ(summary.unresolved_device_ranges, 1U);
}

TEST_F(CudaMode, EventsAreReusedAndNoneOutlivesItsRecording) {
    for (int round = 0; round < 1000; ++round) {
        Options options = on();
        options.memory_limit = 256 << 10;
        gpus().failing_query = gpus().queries + 5;
        Recording recording{options};
        TARE_RANGE("open at the stop");
        for (int i = 0; i < (round % 250 == 0 ? 20'000 : 5); ++i) {
            kernel(100);
            gpus().now_ns += 50'000'000;
        }
        if (round % 2 == 0) {
            const Trace trace = recording.stop();
            ASSERT_EQ(trace.dropped_ranges() > 0, round % 250 == 0);
            ASSERT_EQ(gpus().live_events, 0);
        }
    }
    EXPECT_LT(gpus().most_live_events, 300);
}

TEST_F(CudaMode, ADeviceThatNeverCatchesUpCostsBoundedEventsAndNoWait) {
    Recording recording{on()};
    gpus().poll_ns = 0;
    const int waits = gpus().synchronisations;
    for (int i = 0; i < 20'000; ++i) {
        kernel(1000);
    }
    EXPECT_EQ(gpus().synchronisations, waits);
    EXPECT_LE(gpus().most_live_events, 32'768);
    gpus().poll_ns = 1'000'000;
    const Summary summary = summarize(recording.stop());
    EXPECT_GT(summary.unresolved_device_ranges, 0U);
    EXPECT_EQ(summary.total.device.calls + summary.unresolved_device_ranges, 20'000U);
}

TEST_F(CudaMode, AFlightRecorderKeepsTheNewestDeviceTimes) {
    Options options = on();
    options.memory_limit = 512 << 10;
    options.when_full = WhenFull::keep_newest;
    Recording recording{options};
    for (int i = 0; i < 60'000; ++i) {
        kernel(1000);
    }
    const Trace trace = recording.stop();
    EXPECT_LT(dynamic_cast<const detail::DeviceLayer&>(*data_of(trace).layer)
                  .devices.at(0)
                  .intervals.size(),
              20'000U);
    const Summary summary = summarize(trace);
    EXPECT_EQ(summary.total.calls + summary.dropped_ranges, 60'000U);
    // The oldest may have begun in a block that was discarded.
    EXPECT_GE(summary.total.device.calls, summary.total.calls - 1);
}

TEST_F(CudaMode, OnlyTheDevicesAskedForAreReached) {
    Recording recording{on({3})};
    {
        TARE_RANGE("before the program has chosen its device");
    }
    cudaSetDevice(3);
    kernel(1000);
    std::jthread{[] { TARE_RANGE("a thread that loads data"); }}.join();
    EXPECT_EQ(summarize(recording.stop()).total.device.calls, 1U);
    EXPECT_THAT(gpus().reached, ElementsAre(3));
}

TEST_F(CudaMode, AThreadWithNoDeviceStartsNoneByStoppingARecording) {
    Recording recording{on({1})};
    std::jthread{[] {
        cudaSetDevice(1);
        kernel(1000);
    }}.join();
    EXPECT_EQ(summarize(recording.snapshot()).total.device.total_ns, 1000);
    EXPECT_EQ(summarize(recording.stop()).total.device.total_ns, 1000);
    EXPECT_THAT(gpus().reached, ElementsAre(1));
}

TEST_F(CudaMode, AfterAResetNoDeadHandleIsUsedAndEarlierResultsStay) {
    for (const bool is_used_again : {false, true}) {
        reset_gpus();
        Recording recording{on()};
        kernel(1000, "resolved");
        static_cast<void>(recording.snapshot());
        kernel(1000, "ended");
        {
            TARE_RANGE("open");
            cudaDeviceReset();
        }
        if (is_used_again) {
            kernel(1000, "later");
            kernel(1000, "later");
        }
        const Summary summary = summarize(recording.stop());
        EXPECT_EQ(summary.total.device.total_ns, 1000);
        EXPECT_EQ(summary.unresolved_device_ranges, is_used_again ? 4U : 2U);
        EXPECT_THAT(gpus().violations, testing::IsEmpty());
    }
}

TEST_F(CudaMode, AThreadIsTimedOnlyOnceItHasAContext) {
    Recording recording{on()};
    std::jthread{[] {
        {
            TARE_RANGE("load data");
        }
        EXPECT_EQ(gpus().barriers, 0);
        cudaSetDevice(0);
        kernel(1000);
    }}.join();
    const Summary summary = summarize(recording.stop());
    EXPECT_EQ(summary.total.device.calls, 1U);
    EXPECT_EQ(summary.unresolved_device_ranges, 0U);
}

TEST_F(CudaMode, AThreadMayOptInOrOut) {
    Recording recording{on()};
    for (const bool is_timed : {false, true}) {
        std::jthread{[is_timed] {
            set_cuda_timing(is_timed);
            TARE_RANGE("load data");
        }}.join();
        EXPECT_EQ(gpus().barriers, is_timed ? 2 : 0);
    }
    const Summary summary = summarize(recording.stop());
    EXPECT_EQ(summary.total.calls, 2U);
    EXPECT_EQ(summary.total.device.calls, 1U);
    EXPECT_EQ(summary.unresolved_device_ranges, 0U);
}

TEST_F(CudaMode, AHostFunctionBreaksTheRulesUnlessItOptsOut) {
    const Recording recording{on()};
    for (bool is_timed : {false, true}) {
        cudaLaunchHostFunc(
            nullptr,
            [](void* flag) {
                set_cuda_timing(*static_cast<bool*>(flag));
                TARE_RANGE("callback");
            },
            &is_timed);
        EXPECT_EQ(std::exchange(gpus().violations, {}).empty(), !is_timed);
    }
}

TEST_F(CudaMode, ARangeEndsOnItsOwnDeviceAndTheCallerKeepsItsOwn) {
    cudaSetDevice(3);
    Recording recording{on()};
    {
        TARE_RANGE("range");
        scenarios::launch_spin(nullptr, 9000);
        cudaSetDevice(5);
    }
    int device = 0;
    cudaGetDevice(&device);
    EXPECT_EQ(device, 5);
    EXPECT_EQ(summarize(recording.stop()).total.device.total_ns, 9000);
    EXPECT_THAT(gpus().reached, ElementsAre(3, 5));
}

TEST_F(CudaMode, ThreadsOnTwoDevicesRecordThroughSnapshotsAndTheStop) {
    Recording recording{on({0, 1})};
    std::atomic<int> done{0};
    const auto work = [&](const std::stop_token& stop, int device) {
        cudaSetDevice(device);
        for (Chain chain; !stop.stop_requested(); ++done) {
            chain.next(Name{"link"});
            kernel(1000);
            std::this_thread::yield();
        }
    };
    const std::array threads{std::jthread{work, 0}, std::jthread{work, 1}};
    while (done < 2000) {
        static_cast<void>(recording.snapshot());
    }
    const Summary summary = summarize(recording.stop(), {.sort_by = SortBy::name});
    EXPECT_GE(summary.rows.at(0).device.calls, 2000U);
    EXPECT_LE(summary.unresolved_device_ranges, 4U);
}

TEST_F(CudaMode, ATraceHasADeviceLaneWithArrowsAndLoadsTheSame) {
    Recording recording{on()};
    {
        TARE_RANGE("step");
        kernel(3000);
        scenarios::launch_spin(nullptr, 500);
    }
    const Scratch scratch;
    recording.stop().save(scratch / "t.json");
    std::map<int, std::vector<json>> arrows;
    for (const json& event :
         json::parse(read_file(scratch / "t.json")).at("traceEvents").get<std::vector<json>>()) {
        if (event.value("cat", "") == "ac2g") {
            arrows[event["id"]].push_back(event);
        }
    }
    ASSERT_EQ(arrows.size(), 2U);
    for (const auto& [id, ends] : arrows) {
        EXPECT_EQ(ends.at(0)["ph"], "s");
        EXPECT_EQ(ends.at(1)["bp"], "e");
        EXPECT_NE(ends[0]["tid"], ends[1]["tid"]);
    }
    const Trace loaded = load_trace(scratch / "t.json");
    EXPECT_EQ(outline(loaded), "step .kernel step .kernel");
    const Summary summary = summarize(loaded, {.sort_by = SortBy::device});
    EXPECT_EQ(summary.total.calls, 2U);
    EXPECT_EQ(summary.rows.at(0).device.total_ns, 3500);
    EXPECT_EQ(summary.rows[0].device.self_ns, 500);
}

}  // namespace
}  // namespace tare::test
