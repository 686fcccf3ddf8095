#include <gmock/gmock.h>

#include <tare/cuda.hpp>
#include <tare/nvtx.hpp>

TEST(WithoutToolkit, AskingForAModeSaysHowToGetIt) {
    const auto says_how =
        testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("-DTARE_CUDA=ON"));
    EXPECT_THAT([] { tare::cuda_mode(); }, says_how);
    EXPECT_THAT(tare::reset_cuda_peak_memory, says_how);
    EXPECT_THAT(tare::nvtx_mode, says_how);
}
