// How long threads that have run out of slots wait for the thread that grows the file.

#include "profiler/control/slot_store.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <functional>
#include <latch>
#include <thread>

#include <gtest/gtest.h>

#include <tare/detail/posix_clock.hpp>

#include "profiler/base/descriptor.hpp"
#include "profiler/record/recording_file.hpp"

namespace tare::detail::slot_store_test {

/// The tests take their blocks from the store itself, and keep them.
class IdleOwner final : public RecordingFile {
    bool prepare() noexcept override { return false; }
    Block* take_block(std::size_t /*bytes*/) noexcept override { return nullptr; }
    void give_back(Block& /*block*/) noexcept override {}
    void count_dropped(const Losses& /*losses*/) noexcept override {}
    void note(const SessionProgress& /*progress*/) noexcept override {}
};

class WaitForRoom : public testing::Test {
protected:
    static constexpr int waiters = 8;

    /// How many of the waiters get a block from a store that has no room until `delay` returns.
    int served_despite(const std::function<void()>& delay) {
        constexpr std::size_t file_bytes = std::size_t{4} << 20;
        EXPECT_EQ(ftruncate(file_.get(), file_bytes), 0);
        store.set_grower(grower_);
        grower_.start("test", [&, has_grown = false]() mutable {
            if (!std::exchange(has_grown, true)) {
                delay();
                store.finish_round(store.map_area(file_.get(), 0, file_bytes) == 0);
            }
            return std::chrono::seconds{1};
        });

        std::atomic<int> served{0};
        {
            std::array<std::jthread, waiters> threads;
            std::ranges::generate(threads, [&] {
                return std::jthread{[&] { served += store.take(4096, true) != nullptr ? 1 : 0; }};
            });
        }
        waiters_have_left.count_down();
        grower_.stop();
        store.detach();
        return served;
    }

    IdleOwner owner;
    SlotStore store{owner, 0, false};
    std::latch waiters_have_left{1};

private:
    Descriptor file_{memfd_create("slots", MFD_CLOEXEC)};
    PollingThread grower_;
};

TEST_F(WaitForRoom, EndsForEveryThreadIfTheDiskStalls) {
    const auto stall = [&] {
        const SlotStore::AtDisk at_disk{store};
        std::jthread{[&] { const SlotStore::AtDisk on_another_thread{store}; }}.join();
        waiters_have_left.wait();
    };
    EXPECT_EQ(served_despite(stall), 0);
    EXPECT_EQ(store.failure, ETIMEDOUT);
}

TEST_F(WaitForRoom, OutlastsAWaitOfTheGrowerThatIsNotForTheDisk) {
    // Three times the patience with a disk, as behind a lock that thousands of threads queue for.
    const auto queue = [] { std::this_thread::sleep_for(std::chrono::milliseconds{300}); };
    const SlotStore::AtDisk on_another_thread{store};
    EXPECT_EQ(served_despite(queue), waiters);
}

TEST_F(WaitForRoom, LastsForAsLongAsTheGrowerOnlyLacksCpu) {
    cpu_set_t one_cpu{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one_cpu);
    const auto pin = [&] { EXPECT_EQ(sched_setaffinity(0, sizeof one_cpu, &one_cpu), 0); };
    std::latch may_spin{1};
    std::atomic<bool> has_worked{false};
    const auto rival = [&] {
        may_spin.wait();
        while (!has_worked) {
        }
    };
    // Beside 64 rivals, these 10 ms of work take 0.6 s.
    const auto work = [&] {
        pin();
        const SlotStore::AtDisk at_disk{store};
        may_spin.count_down();
        const Ticks end = read_posix_clock(CLOCK_THREAD_CPUTIME_ID) + 10'000'000;
        while (read_posix_clock(CLOCK_THREAD_CPUTIME_ID) < end) {
        }
        has_worked = true;
    };
    std::jthread{[&] {
        pin();  // The rivals and the waiters inherit the CPU.
        std::array<std::jthread, 64> rivals;
        std::ranges::generate(rivals, [&] { return std::jthread{rival}; });
        EXPECT_EQ(served_despite(work), waiters);
    }}.join();
    EXPECT_EQ(store.failure, 0);
}

}  // namespace tare::detail::slot_store_test
