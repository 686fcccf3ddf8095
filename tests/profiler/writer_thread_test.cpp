#include <unistd.h>

#include <atomic>
#include <chrono>

#include <gtest/gtest.h>

#include "profiler/base/child_process.hpp"
#include "profiler/base/polling_thread.hpp"

namespace tare::detail {
namespace {

TEST(PollingThread, AForkFallsBetweenTwoPolls) {
    std::atomic<bool> is_polling{false};
    PollingThread thread;
    thread.start("test", [&] {
        is_polling = true;
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
        is_polling = false;
        return std::chrono::nanoseconds{};
    });
    // A fork does not wait for ever, so on a busy host some may fall inside a poll.
    int between_polls = 0;
    for (int attempt = 0; attempt < 20; ++attempt) {
        while (!is_polling) {
            std::this_thread::yield();
        }
        const pid_t child = fork();
        if (child == 0) {
            _exit(is_polling ? 1 : 0);
        }
        between_polls += child > 0 && wait_for_child(child) == 0 ? 1 : 0;
    }
    thread.stop();
    EXPECT_GT(between_polls, 10);
}

}  // namespace
}  // namespace tare::detail
