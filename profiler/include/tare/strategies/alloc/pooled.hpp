#pragma once

#include <array>
#include <mutex>
#include <string_view>

#include <tare/strategies/alloc/write_touch.hpp>

namespace tare::detail {

/// Keeps up to 16 MiB of released blocks for the next recording, which then takes no page fault.
/// With none to hand it does what write_touch does.
class PooledAlloc final : public BlockSource {
public:
    static constexpr std::string_view name = "pooled";

    Memory acquire(std::size_t full_bytes) noexcept override {
        const Memory recycled = take();
        return recycled.empty() ? fresh_.acquire(full_bytes) : recycled;
    }

    void release(Memory memory) noexcept override {
        if (const std::lock_guard lock{mutex_}; count_ < spare_.size()) {
            spare_[count_++] = memory;
            return;
        }
        fresh_.release(memory);
    }

    /// Returns every spare block to the kernel.
    void drain() noexcept {
        for (Memory memory = take(); !memory.empty(); memory = take()) {
            fresh_.release(memory);
        }
    }

    /// To be held across a fork.
    std::mutex& mutex() noexcept { return mutex_; }

private:
    Memory take() noexcept {
        const std::lock_guard lock{mutex_};
        return count_ > 0 ? spare_[--count_] : Memory{};
    }

    WriteTouchAlloc fresh_;
    std::mutex mutex_;
    std::array<Memory, (std::size_t{16} << 20) / block_bytes> spare_;
    std::size_t count_ = 0;
};

}  // namespace tare::detail
