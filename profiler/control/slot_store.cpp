#include "profiler/control/slot_store.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include <tare/detail/posix_clock.hpp>

#include "profiler/base/fault_guard.hpp"
#include "profiler/base/no_cancellation.hpp"

namespace tare::detail {
namespace {

/// Has the disk set room aside for the pages, so that a full disk gives an error, not SIGBUS.
/// Returns 0 or an errno.
int reserve_pages(Memory memory) noexcept {
    constexpr int populate_write = 23;  // MADV_POPULATE_WRITE
    const std::size_t into_page =
        reinterpret_cast<std::uintptr_t>(memory.data()) % static_cast<std::size_t>(getpagesize());
    // Linux before 5.14 does not know the advice. The fault guard then takes its place.
    if (madvise(memory.data() - into_page, into_page + memory.size(), populate_write) == 0 ||
        errno == EINVAL) {
        return 0;
    }
    return errno == EFAULT ? ENOSPC : errno;
}

void mark_unwritten(const Block& block) noexcept {
    std::fill(block.memory + sizeof(Block), block.memory + block.bytes, std::byte{0xFF});
}

void push(Block*& list, Block& block) noexcept { block.next = std::exchange(list, &block); }

}  // namespace

SlotStore::FreeSlots& SlotStore::free_slots(std::size_t slot_bytes) noexcept {
    return free_[static_cast<std::size_t>(std::countr_zero(slot_bytes))];
}

Block* SlotStore::cut_slot(std::size_t slot_bytes) noexcept {
    for (std::size_t index = 0; index < area_count_; ++index) {
        Area& area = areas_[index];
        // An area's last page is spare, since a reader of changed events may look a little beyond
        // them.
        if (area.used + slot_bytes + page_bytes > area.size) {
            continue;
        }
        BlockRoom* const room = headers_.make();
        if (room == nullptr) {
            can_grow_ = false;
            failure = ENOMEM;
            return nullptr;
        }
        auto* const block = new (room) Block;
        block->memory = &area.memory[std::exchange(area.used, area.used + slot_bytes)];
        header().slots[index].bytes = area.used - (index == 0 ? native::first_slot_offset : 0);
        if (PollingThread* const grower = grower_;
            grower != nullptr && can_grow_ && lacking_bytes() > 0) {
            grower->wake();
        }
        return block;
    }
    return nullptr;
}

Block* SlotStore::find_slot(std::size_t slot_bytes) noexcept {
    if (has_faulted_) {
        return nullptr;
    }
    FreeSlots& free = free_slots(slot_bytes);
    Block* block = nullptr;
    if (Block*& list = free.ready != nullptr ? free.ready : free.without_pages; list != nullptr) {
        std::byte* const memory = list->memory;
        block = new (std::exchange(list, list->next)) Block;
        block->memory = memory;
        block->is_fresh = &list != &free.ready;
    } else {
        block = cut_slot(slot_bytes);
    }
    if (block != nullptr) {
        block->bytes = slot_bytes;
        block->file = &owner_;
        block->restarts = detachments_;
    }
    return block;
}

Block* SlotStore::take(std::size_t bytes, bool may_wait) noexcept {
    const std::size_t slot_bytes = std::bit_ceil(std::max(bytes, page_bytes));
    if (slot_bytes > native::largest_slot_bytes) {
        return nullptr;
    }
    std::unique_lock lock{mutex_};
    // Pages that are refused may lie beyond a truncation, which the grower mends. So it gets one
    // turn.
    for (int refusals = 0; refusals < 2;) {
        if (Block* const block = find_slot(slot_bytes)) {
            lock.unlock();
            const int error = block->is_fresh ? reserve_pages({block->memory, slot_bytes}) : 0;
            if (error == 0) {
                if (block->is_fresh) {
                    reinterpret_cast<SlotHead*>(block->memory)->slot_bytes =
                        static_cast<std::uint32_t>(slot_bytes);
                    mark_unwritten(*block);
                }
                return block;
            }
            lock.lock();
            if (holds(*block)) {
                push(free_slots(slot_bytes).without_pages, *block);
                failure = error;
                ++refusals;
            }
        }
        // Even a caller that cannot wait should find the room when it comes again.
        if (!ask_grower(slot_bytes) || !may_wait || !wait_for_grower(lock)) {
            break;
        }
    }
    return nullptr;
}

bool SlotStore::ask_grower(std::size_t slot_bytes) noexcept {
    PollingThread* const grower = grower_;
    if (grower == nullptr || !can_grow_) {
        return false;
    }
    awaited_bytes_ = std::max(awaited_bytes_, slot_bytes);
    grower->wake();
    return true;
}

bool SlotStore::wait_for_grower(std::unique_lock<std::mutex>& lock) noexcept {
    const NoCancellation no_cancellation;
    const std::uint64_t round = rounds_;
    // The first waiter keeps the time for all. Thousands that each did would starve the grower.
    if (++waiters_ == 1 && !finishes_in_time(lock, round)) {
        can_grow_ = false;
        failure = ETIMEDOUT;
        round_finished_.notify_all();
    }
    round_finished_.wait(lock, [&] { return rounds_ != round || !can_grow_; });
    return rounds_ != round;
}

/// Threads wait for a grower that lacks CPU, but not for a slow disk. No wall clock can tell the
/// two apart, so each step lasts until this thread has had its share of CPU time. A fair scheduler
/// has then offered about as much to the grower, and to any thread whose lock the grower needs. The
/// count restarts while more threads arrive, since the grower may be queuing behind those.
bool SlotStore::finishes_in_time(std::unique_lock<std::mutex>& lock, std::uint64_t round) noexcept {
    constexpr std::chrono::nanoseconds half_step = std::chrono::milliseconds{5};
    constexpr int most_steps_at_disk = 10;
    // The grower may also need a lock that a waiting thread holds.
    constexpr int most_steps = 200;
    const auto has_finished = [&] { return rounds_ != round; };
    const auto cpu_time = [] {
        return std::chrono::nanoseconds{read_posix_clock(CLOCK_THREAD_CPUTIME_ID)};
    };
    for (int steps = 0, at_disk = 0; steps < most_steps && at_disk < most_steps_at_disk;) {
        const std::size_t earlier_waiters = waiters_;
        // It sleeps first, because a real-time thread that spins gives the grower no turn.
        if (round_finished_.wait_for(lock, half_step, has_finished)) {
            return true;
        }
        lock.unlock();
        for (const auto end = cpu_time() + half_step; !has_finished() && cpu_time() < end;) {
        }
        lock.lock();
        steps = waiters_ == earlier_waiters ? steps + 1 : 0;
        at_disk = steps > 0 && is_at_disk_ ? at_disk + 1 : 0;
    }
    return has_finished();
}

void SlotStore::give_back(Block& block) noexcept {
    if (!holds(block)) {
        return;
    }
    std::atomic_ref{reinterpret_cast<SlotHead*>(block.memory)->label.thread.number}.store(0);
    // Done here because the slot is in this thread's cache, and not in its next user's.
    mark_unwritten(block);
    if (const std::lock_guard lock{mutex_}; holds(block)) {
        push(free_slots(block.bytes).ready, block);
    }
}

std::size_t SlotStore::lacking_bytes() const noexcept {
    std::size_t total = 0;
    for (const Area& area : std::span{areas_}.first(area_count_)) {
        total += area.size;
    }
    // Half of the room is kept free, unless there is enough for all that is expected.
    const std::size_t spare =
        std::max(total < expected_bytes_ ? total / 2 : total / 16, awaited_bytes_ + page_bytes);
    const Area& last = areas_[std::max<std::size_t>(area_count_, 1) - 1];
    return last.size - last.used < spare ? std::max(2 * spare, total / 4) : 0;
}

std::size_t SlotStore::wanted_area_bytes() noexcept {
    const std::lock_guard lock{mutex_};
    return (lacking_bytes() + area_alignment - 1) / area_alignment * area_alignment;
}

int SlotStore::map_area(int descriptor, std::uint64_t offset, std::size_t bytes) noexcept {
    if (area_count_ == areas_.size()) {
        return EFBIG;
    }
    void* const data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                            static_cast<off_t>(offset));
    if (data == MAP_FAILED) {
        return errno;
    }
    const Memory memory{static_cast<std::byte*>(data), bytes};
    madvise(data, bytes, MADV_RANDOM);  // Reading ahead would only fill memory with zeros.
    if (is_kept_from_children_) {
        madvise(data, bytes, MADV_DONTFORK);
    }
    const std::size_t header_bytes = offset == 0 ? native::first_slot_offset : 0;
    if (const int error = reserve_pages(memory.first(header_bytes));
        error != 0 || !guard_mapping(memory, has_faulted_)) {
        unmap_pages(memory);
        return error != 0 ? error : ENOMEM;
    }
    const std::lock_guard lock{mutex_};
    if (offset == 0) {
        start_ = memory.data();
    }
    header().slots[area_count_] = {offset + header_bytes, 0};
    areas_[area_count_++] = {memory, header_bytes, bytes};
    return 0;
}

std::size_t SlotStore::trim_first_area(std::size_t bytes) noexcept {
    const std::lock_guard lock{mutex_};
    Area& first = areas_.front();
    return first.size = std::min(first.size, std::max(bytes, std::bit_ceil(2 * first.used)));
}

void SlotStore::finish_round(bool can_grow) noexcept {
    const std::lock_guard lock{mutex_};
    can_grow_ = can_grow;
    waiters_ = 0;
    awaited_bytes_ = 0;
    ++rounds_;
    round_finished_.notify_all();
}

bool SlotStore::detach() noexcept {
    const std::lock_guard lock{mutex_};
    ++detachments_;
    bool is_detached = true;
    for (const Area& area : std::span{areas_}.first(std::exchange(area_count_, 0))) {
        is_detached = detach_mapping(area.memory) && is_detached;
    }
    areas_ = {};
    free_ = {};
    has_faulted_ = false;
    return is_detached;
}

}  // namespace tare::detail
