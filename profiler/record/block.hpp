#pragma once

#include <atomic>
#include <memory>
#include <span>

#include <tare/detail/block_source.hpp>
#include <tare/detail/event.hpp>

#include "profiler/record/recording_file.hpp"
#include "profiler/record/thread_identity.hpp"

namespace tare::detail {

struct Block;

/// What a flight recorder must know of a block to discard it without reading it.
struct BlockSkim {
    /// A prologue of the ranges that begin in the block and outlast it. The block holds it.
    Block* open_at_end = nullptr;
    std::uint32_t words = 0;   ///< How much of the block was skimmed.
    std::uint32_t ranges = 0;  ///< Asynchronous spans too.
    std::uint32_t marks = 0;
    /// How many ranges from earlier blocks end in it.
    std::uint32_t earlier_ends = 0;
};

/// What fills a file's slot beyond all that has been written to it. No event has this header.
inline constexpr Word unwritten = ~Word{0};

// NOLINTNEXTLINE(performance-enum-size): its size in the file
enum class Content : std::uint32_t { events, prologue, names, call_tree, note };

/// All that a reader needs to know of a block that a killed process left in a file.
struct BlockLabel {
    ThreadIdentity thread;
    /// How many blocks its thread had before it in the recording. A prologue has that of the last
    /// block that it stands for.
    std::uint32_t sequence = unwritten;
    std::uint32_t used_words = 0;  ///< Set when the block is sealed.
    Content content = Content::events;
    /// A flight recorder numbers its discards from 1, and each changes several blocks at once. A
    /// block counts from the discard that made it, if any, until the one that took it, if any.
    std::uint32_t made_by_discard = 0;
    std::uint32_t taken_by_discard = 0;
};

/// The start of a file's slot. The slot is free while the label's thread is 0.
struct SlotHead {
    BlockLabel label;
    std::uint32_t slot_bytes = 0;
    std::uint32_t system_thread = 0;
};

/// The header of a run of one thread's events. A block names its thread and opens with an absolute
/// tick, so it needs no other to be decoded.
///
///     source --acquire--> writer --full, or thread exits--> session --stop or discard--> source
///
/// A trace or a snapshot takes a hold (a counted reference) on each block; the last frees it.
struct Block : BlockLabel {
    /// The events lie `sizeof(Block)` beyond this. It is the header itself, unless the block is in
    /// a file: there it is the slot, which has only a copy of the label.
    std::byte* memory = reinterpret_cast<std::byte*>(this);
    std::size_t bytes = 0;  ///< Of `memory`.
    Block* next = nullptr;
    // It came from one of these two.
    BlockSource* source = nullptr;
    RecordingFile* file = nullptr;
    std::shared_ptr<void> side_store;
    BlockSkim skim;
    /// Of a prologue, if the recording has a file. The prologue holds it.
    Block* copy_in_file = nullptr;
    /// How many times the file had been restarted when the block was allocated.
    std::uint32_t restarts = 0;
    /// How many ranges begin in it, if they are all plain. It is for when its events are lost.
    std::uint32_t likely_ranges = 0;
    std::uint32_t system_thread = 0;  ///< The kernel's id for its thread, or 0.
    std::atomic<int> holders{1};
    bool is_fresh = true;  ///< Its pages have held no block before.
    bool is_last = false;  ///< Its thread has exited.

    [[nodiscard]] Word* begin() const noexcept {
        return reinterpret_cast<Word*>(memory + sizeof(Block));
    }
    [[nodiscard]] std::span<const Word> events() const noexcept { return {begin(), used_words}; }

    /// Copies the label to its slot, if the block is in a file.
    void publish_label() const noexcept;
};
static_assert(sizeof(SlotHead) <= sizeof(Block));

/// Each makes a block for the calling thread, or returns null.
Block* acquire_block(BlockSource& source, std::size_t full_bytes) noexcept;
/// Mapped to a size other than the usual one.
Block* mapped_block(std::size_t bytes) noexcept;
/// With no room to spare. Small ones share their pages. Needs the session lock.
Block* exact_fit_block(std::size_t words) noexcept;

/// Faults in the block's pages from `ready` on, by whole steps, until more than `needed` bytes are
/// ready or the block ends. Returns how many are.
std::size_t touch_steps(Block& block, std::size_t ready, std::size_t needed) noexcept;

/// Drops one hold on a block, which may be null. A source may call the host's allocator, so a block
/// that came from one is never released under the session lock.
void release_block(Block* block) noexcept;

/// Holds blocks in the order in which they were sealed.
class BlockList {
public:
    BlockList() = default;
    BlockList(const BlockList&) = delete;
    BlockList& operator=(const BlockList&) = delete;
    ~BlockList() { clear(); }

    /// Takes over one hold on `block`, whose events end at `end`.
    void seal(Block* block, const Word* end) noexcept;

    /// The same, of a block that has been sealed before.
    void append(Block* block) noexcept;

    /// Gives that hold back to the caller. Quick for the first block.
    void unlink(Block* block) noexcept;
    void clear() noexcept;
    /// Empties the list without releasing its blocks.
    void forget() noexcept {
        first_ = last_ = nullptr;
        size_ = bytes_ = 0;
    }

    [[nodiscard]] Block* first() const noexcept { return first_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

private:
    Block* first_ = nullptr;
    Block* last_ = nullptr;
    std::size_t size_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace tare::detail
