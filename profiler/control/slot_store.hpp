#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>

#include "profiler/base/polling_thread.hpp"
#include "profiler/decode/native/live_layout.hpp"
#include "profiler/record/object_pool.hpp"

namespace tare::detail {

/// The mapped part of a recording's file: its header, and areas that are cut into slots. What is
/// written there outlives the process however that ends. It needs no descriptor but to map an area,
/// and allocates nothing.
class SlotStore {
public:
    /// Areas begin at multiples of this, the largest page of any supported system.
    static constexpr std::size_t area_alignment = std::size_t{64} << 10;

    /// Blocks go back through `owner`. The slots will seldom hold more than `expected_bytes`.
    SlotStore(RecordingFile& owner, std::size_t expected_bytes, bool is_kept_from_children)
        : owner_{owner},
          expected_bytes_{expected_bytes},
          is_kept_from_children_{is_kept_from_children} {}

    // Any thread may call these.

    /// A block that is filled with `unwritten`, or null if there is no room. If it `may_wait`, it
    /// first gives the grower the time to add some.
    Block* take(std::size_t bytes, bool may_wait) noexcept;
    void give_back(Block& block) noexcept;
    /// False if the block's events are no longer in the file.
    [[nodiscard]] bool holds(const Block& block) const noexcept {
        return block.file == nullptr || block.restarts == detachments_;
    }
    [[nodiscard]] bool has_faulted() const noexcept { return has_faulted_; }

    /// Marks a scope whose calls may wait for the disk. Threads soon give up on a grower that is in
    /// one. On any other thread it does nothing.
    class AtDisk {
    public:
        explicit AtDisk(SlotStore& store) noexcept : store_{store} { mark(true); }
        AtDisk(const AtDisk&) = delete;
        AtDisk& operator=(const AtDisk&) = delete;
        ~AtDisk() { mark(false); }

    private:
        void mark(bool is_at_disk) noexcept {
            if (const PollingThread* const grower = store_.grower_;
                grower != nullptr && grower->is_this_thread()) {
                store_.is_at_disk_ = is_at_disk;
            }
        }

        SlotStore& store_;
    };

    // These two need an area to have been mapped.
    [[nodiscard]] native::LongFileHeader& file_header() const noexcept {
        return *reinterpret_cast<native::LongFileHeader*>(start_.load());
    }
    [[nodiscard]] native::LiveHeader& header() const noexcept {
        return *reinterpret_cast<native::LiveHeader*>(start_ + native::live_header_offset);
    }

    /// The errno of the latest failure to find room in the file, or 0.
    std::atomic<int> failure{0};

    // The rest is for the thread that has the descriptor.

    /// That thread, which is woken whenever room runs short.
    void set_grower(PollingThread& grower) noexcept { grower_ = &grower; }
    /// The size of the area that is to be added now, or 0.
    [[nodiscard]] std::size_t wanted_area_bytes() noexcept;
    /// The area at offset 0 has the header. Returns 0 or an errno.
    int map_area(int descriptor, std::uint64_t offset, std::size_t bytes) noexcept;
    /// Gives up what the first area has beyond `bytes`, and beyond twice its slots so far. Returns
    /// its new size.
    std::size_t trim_first_area(std::size_t bytes) noexcept;
    /// Ends the waits for room, after each look at wanted_area_bytes().
    void finish_round(bool can_grow) noexcept;
    /// Leaves the file alone until an area is mapped again. Threads that still hold blocks go on in
    /// memory. Returns false if the file is still mapped.
    bool detach() noexcept;

private:
    struct Area {
        Memory memory;
        std::size_t used = 0;
        std::size_t size = 0;  ///< Of the part that is for slots.
    };
    /// Free slots of one size, last in, first out.
    struct FreeSlots {
        Block* ready = nullptr;
        Block* without_pages = nullptr;  ///< The disk had no room for them.
    };
    struct alignas(Block) BlockRoom {
        std::array<std::byte, sizeof(Block)> bytes;
    };

    FreeSlots& free_slots(std::size_t slot_bytes) noexcept;
    // These four need the lock.
    Block* find_slot(std::size_t slot_bytes) noexcept;
    Block* cut_slot(std::size_t slot_bytes) noexcept;
    [[nodiscard]] std::size_t lacking_bytes() const noexcept;
    /// Wakes it to add room for such a slot. Returns false if it cannot.
    bool ask_grower(std::size_t slot_bytes) noexcept;
    /// Returns false if a retry cannot succeed.
    bool wait_for_grower(std::unique_lock<std::mutex>& lock) noexcept;
    /// Waits for the end of `round`. Returns false if the grower is stuck.
    bool finishes_in_time(std::unique_lock<std::mutex>& lock, std::uint64_t round) noexcept;

    RecordingFile& owner_;
    const std::size_t expected_bytes_;
    const bool is_kept_from_children_;
    std::atomic<std::byte*> start_{nullptr};
    std::atomic<bool> has_faulted_{false};
    std::atomic<std::uint32_t> detachments_{0};
    std::atomic<PollingThread*> grower_{nullptr};
    std::atomic<bool> is_at_disk_{false};

    std::mutex mutex_;
    std::array<Area, native::most_areas> areas_{};
    std::size_t area_count_ = 0;
    std::array<FreeSlots, std::bit_width(native::largest_slot_bytes)> free_{};
    ObjectPool<BlockRoom> headers_;
    std::condition_variable round_finished_;
    std::atomic<std::uint64_t> rounds_{0};
    std::size_t awaited_bytes_ = 0;  ///< The largest slot that a thread has asked for.
    std::size_t waiters_ = 0;        ///< Threads that have begun to wait for this round.
    bool can_grow_ = true;
};

}  // namespace tare::detail
