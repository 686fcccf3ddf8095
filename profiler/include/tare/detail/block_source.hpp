#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <span>

namespace tare::detail {

using Memory = std::span<std::byte>;

/// About 22,000 ranges: small enough to give every thread one, large enough that refills are rare.
inline constexpr std::size_t block_bytes = std::size_t{256} * 1024;

/// An allocation strategy. It runs once per block, so it is chosen at run time. Any thread may call
/// it, and it must outlive every block that it gave out.
class BlockSource {
public:
    BlockSource() = default;
    BlockSource(const BlockSource&) = delete;
    BlockSource& operator=(const BlockSource&) = delete;
    virtual ~BlockSource() = default;

    /// At least `block_bytes`, or nothing on failure. `full_bytes` is the size of the block that
    /// the thread has just filled, or 0.
    virtual Memory acquire(std::size_t full_bytes) noexcept = 0;
    virtual void release(Memory memory) noexcept = 0;

    /// A block that was released earlier, if the source keeps any. It is tried before acquire().
    virtual Memory reuse() noexcept { return {}; }

    /// True if a new block takes over the full one's events, as a vector does, instead of
    /// following.
    [[nodiscard]] virtual bool replaces_full_block() const noexcept { return false; }

    /// True if the recorder is to write to each page shortly before its events reach it. Blocks
    /// must then begin on a page.
    [[nodiscard]] virtual bool is_touched_by_steps() const noexcept { return false; }
};

/// The process's one `T`. It is never destroyed, as threads may record while the process exits, and
/// it is not on the heap, as the host's allocator may hold a range.
template <class T>
T& immortal() {
    alignas(T) static std::array<std::byte, sizeof(T)> storage;
    static T& object = *new (storage.data()) T;
    return object;
}

}  // namespace tare::detail
