// These hold on any GPU. They are built twice: on the real runtime, and on the double.

#include <thread>

#include <gmock/gmock.h>

#include <tare/cuda.hpp>
#include <tare/tare.hpp>

#include "profiler/cuda/runtime.hpp"
#include "scenarios/gpu/spin.hpp"

namespace tare::test {
namespace {

using scenarios::launch_spin;

class Gpu : public testing::Test {
protected:
    void SetUp() override {
        if (const std::string why = detail::cuda_unavailable(); !why.empty()) {
            GTEST_SKIP() << why;
        }
        ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamDefault), cudaSuccess);
        ASSERT_EQ(launch_spin(stream, 0), cudaSuccess);
        set_cuda_stream(stream);
    }
    void TearDown() override {
        set_cuda_stream(nullptr);
        if (stream != nullptr) {
            cudaStreamDestroy(stream);
        }
    }

    cudaStream_t stream = nullptr;
};

TEST_F(Gpu, ARangeHoldsItsKernelsAndNestedTimeCountsOnce) {
    Recording recording{{.mode = cuda_mode()}};
    {
        TARE_RANGE("a step");
        for (int i = 0; i < 1000; ++i) {
            TARE_RANGE("kernel");
            launch_spin(stream, 20'000);
        }
    }
    const Summary summary = summarize(recording.stop(), {.sort_by = SortBy::name});
    ASSERT_EQ(summary.total.device.calls, 1001U);
    const DeviceTimes step = summary.rows[0].device;
    const DeviceTimes kernels = summary.rows[1].device;
    // The kernel's own timer may advance in steps of a microsecond.
    EXPECT_GE(kernels.total_ns, 1000 * 18'000);
    EXPECT_GE(step.total_ns + 1000, kernels.total_ns);
    EXPECT_NEAR(static_cast<double>(summary.total.device.total_ns),
                static_cast<double>(step.total_ns), 1000);
}

TEST_F(Gpu, RangesLeaveACapturedGraphAsItIs) {
    cudaStream_t other = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaSuccess);
    Recording recording{{.mode = cuda_mode()}};
    {
        TARE_RANGE("ends in the capture");
        ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
        TARE_RANGE("captured");
        launch_spin(stream, 0);
        set_cuda_stream(nullptr);
        TARE_RANGE("on the legacy stream");
        set_cuda_stream(other);
        for (int i = 0; i < 1000; ++i) {
            TARE_RANGE("beside the capture");
        }
    }
    const Summary summary = summarize(recording.stop());
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    std::size_t nodes = 0;
    cudaGraphGetNodes(graph, nullptr, &nodes);
    EXPECT_EQ(nodes, 1U);
    EXPECT_EQ(summary.captured_device_ranges, 3U);
    EXPECT_EQ(summary.total.device.calls, 1000U);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(other);
}

TEST_F(Gpu, EachThreadIsTimedOnItsPerThreadStream) {
    Recording recording{{.mode = cuda_mode()}};
    for (int round = 0; round < 2; ++round) {
        std::jthread{[] {
            set_cuda_stream(cudaStreamPerThread);
            TARE_RANGE("kernel");
            launch_spin(cudaStreamPerThread, 100'000);
        }}.join();
    }
    const Summary summary = summarize(recording.stop());
    EXPECT_EQ(summary.total.device.calls, 2U);
    EXPECT_GE(summary.total.device.total_ns, 2 * 98'000);
}

TEST_F(Gpu, AThreadThatOptsOutMayHaveRangesInACallbackAndBesideACapture) {
    Recording recording{{.mode = cuda_mode()}};
    const auto untimed_range = [](void* /*data*/) {
        set_cuda_timing(false);
        TARE_RANGE("on the host");
    };
    ASSERT_EQ(cudaLaunchHostFunc(stream, untimed_range, nullptr), cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    std::jthread{untimed_range, nullptr}.join();
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    cudaGraphDestroy(graph);
    const Summary summary = summarize(recording.stop());
    EXPECT_EQ(summary.total.calls, 2U);
    EXPECT_EQ(summary.total.device.calls + summary.captured_device_ranges, 0U);
}

TEST_F(Gpu, RangesFromBeforeAndAfterAResetAreUnresolved) {
    Recording recording{{.mode = cuda_mode()}};
    {
        TARE_RANGE("before");
        launch_spin(stream, 1000);
    }
    set_cuda_stream(stream = nullptr);
    ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
    ASSERT_EQ(launch_spin(nullptr, 0), cudaSuccess);
    {
        TARE_RANGE("after");
    }
    EXPECT_EQ(summarize(recording.stop()).unresolved_device_ranges, 2U);
}

TEST_F(Gpu, AKernelReportHasThePeakOfPoolMemorySinceItsReset) {
    const KernelProfiler profiler{{.mode = cuda_mode()}};
    set_kernel_context(Name{"kernel"}, {.cuda_device = 0});
    for (const auto& [tag, bytes] :
         {std::pair{"large", std::size_t{128} << 20}, {"small", std::size_t{32} << 20}}) {
        reset_cuda_peak_memory();
        set_kernel_tag(tag);
        void* memory = nullptr;
        start_kernel();
        ASSERT_EQ(cudaMallocAsync(&memory, bytes, stream), cudaSuccess);
        launch_spin(stream, 5000);
        end_kernel();
        cudaFreeAsync(memory, stream);
        cudaStreamSynchronize(stream);
    }
    set_kernel_context({});
    EXPECT_THAT(kernel_report(profiler.trace()),
                testing::ContainsRegex("large\nPeak Device Memory Usage: [1-9][0-9]{2} MB.* 100.00 "
                                       ".* 100.00 .*small\nPeak Device Memory Usage: [0-9]{2} MB"));
}

}  // namespace
}  // namespace tare::test
