#pragma once

#include <array>
#include <mutex>
#include <string_view>

#include <tare/detail/pages.hpp>

namespace tare::detail {

/// Keeps up to 16 MiB of released blocks for the next recording, which then takes no page fault.
/// A fresh block is faulted in by steps, between ranges: no range holds a fault, as with lazy, and
/// no stall is as long as write_touch's.
class PooledAlloc final : public BlockSource {
public:
    static constexpr std::string_view name = "pooled";

    Memory acquire(std::size_t /*full_bytes*/) noexcept override { return map_pages(block_bytes); }

    Memory reuse() noexcept override {
        const std::lock_guard lock{mutex_};
        return count_ > 0 ? spare_[--count_] : Memory{};
    }

    void release(Memory memory) noexcept override {
        if (const std::lock_guard lock{mutex_}; count_ < spare_.size()) {
            spare_[count_++] = memory;
            return;
        }
        unmap_pages(memory);
    }

    [[nodiscard]] bool is_touched_by_steps() const noexcept override { return true; }

    /// Returns every spare block to the kernel.
    void drain() noexcept {
        for (Memory memory = reuse(); !memory.empty(); memory = reuse()) {
            unmap_pages(memory);
        }
    }

    /// To be held across a fork.
    std::mutex& mutex() noexcept { return mutex_; }

private:
    std::mutex mutex_;
    std::array<Memory, (std::size_t{16} << 20) / block_bytes> spare_;
    std::size_t count_ = 0;
};

}  // namespace tare::detail
