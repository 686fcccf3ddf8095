#include "profiler/record/block.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include <tare/detail/pages.hpp>
#include <tare/strategies/alloc/pooled.hpp>

namespace tare::detail {
namespace {

/// Gives blocks of whatever size it is asked for.
struct AnySizeSource final : MappedSource {
    Memory acquire(std::size_t bytes) noexcept override { return map_populated_pages(bytes); }
};

/// One of the pool's blocks, cut into small ones. It lies at its own start, and goes back to the
/// pool with the last of them. malloc would be simpler, but the host's may hold a range.
class SharedPages final : public BlockSource {
public:
    /// Nothing if too little is left.
    Memory acquire(std::size_t bytes) noexcept override {
        const std::size_t start = (used_ + alignof(Block) - 1) / alignof(Block) * alignof(Block);
        if (start + bytes > block_bytes) {
            return {};
        }
        used_ = start + bytes;
        ++holders_;
        return {reinterpret_cast<std::byte*>(this) + start, bytes};
    }

    void release(Memory /*memory*/) noexcept override {
        if (holders_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            immortal<PooledAlloc>().release({reinterpret_cast<std::byte*>(this), block_bytes});
        }
    }

    /// Whoever makes it holds it too, until it calls release().
    static SharedPages* make() noexcept {
        auto& pool = immortal<PooledAlloc>();
        Memory memory = pool.reuse();
        memory = memory.empty() ? pool.acquire(0) : memory;
        return memory.empty() ? nullptr : new (memory.data()) SharedPages;
    }

private:
    std::atomic<std::size_t> holders_{1};
    std::size_t used_ = sizeof(SharedPages);
};

Block* make_block(Memory memory, BlockSource* source) noexcept {
    if (memory.empty()) {
        return nullptr;
    }
    auto* const block = new (memory.data()) Block;
    block->source = source;
    block->bytes = memory.size();
    block->thread = this_thread_identity();
    return block;
}

}  // namespace

void Block::publish_label() const noexcept {
    if (file == nullptr) {
        return;
    }
    SlotHead& head = *reinterpret_cast<SlotHead*>(memory);
    head.system_thread = system_thread;
    BlockLabel& copy = head.label;
    copy.thread.name = thread.name;
    copy.sequence = sequence;
    copy.used_words = used_words;
    copy.content = content;
    copy.made_by_discard = made_by_discard;
    copy.taken_by_discard = taken_by_discard;
    // Last, in case the process is killed.
    std::atomic_ref{copy.thread.number}.store(thread.number, std::memory_order_release);
}

Block* acquire_block(BlockSource& source, std::size_t full_bytes) noexcept {
    if (Block* const block = make_block(source.reuse(), &source)) {
        block->is_fresh = false;
        return block;
    }
    return make_block(source.acquire(full_bytes), &source);
}

Block* mapped_block(std::size_t bytes) noexcept {
    return acquire_block(immortal<AnySizeSource>(), bytes);
}

Block* exact_fit_block(std::size_t words) noexcept {
    static constinit SharedPages* pages = nullptr;
    const std::size_t bytes = sizeof(Block) + words * sizeof(Word);
    if (bytes > block_bytes / 8) {
        return mapped_block(bytes);
    }
    if (Block* const block = pages != nullptr ? acquire_block(*pages, bytes) : nullptr) {
        return block;
    }
    if (SharedPages* const full = std::exchange(pages, nullptr)) {
        full->release({});
    }
    pages = SharedPages::make();
    return pages != nullptr ? acquire_block(*pages, bytes) : nullptr;
}

std::size_t touch_steps(Block& block, std::size_t ready, std::size_t needed) noexcept {
    // Eight pages. A step then comes too seldom to move a range's p99.9, and is over sooner than
    // the interrupts that set its p99.999.
    constexpr std::size_t step_bytes = std::size_t{32} * 1024;
    const std::size_t end = std::min(block.bytes, (needed / step_bytes + 1) * step_bytes);
    const Memory step = Memory{block.memory, end}.subspan(ready);
    // Most pages of a reused block are there already, and are not worth a system call.
    block.is_fresh ? populate_pages(step) : touch_by_writing(step);
    return end;
}

void release_block(Block* block) noexcept {
    if (block == nullptr || block->holders.fetch_sub(1, std::memory_order_acq_rel) > 1) {
        return;
    }
    release_block(block->skim.open_at_end);
    release_block(block->copy_in_file);
    if (block->file != nullptr) {
        block->file->give_back(*block);
        return;
    }
    BlockSource* const source = block->source;
    const Memory memory{block->memory, block->bytes};
    block->~Block();
    source->release(memory);
}

void BlockList::clear() noexcept {
    while (first_ != nullptr) {
        release_block(std::exchange(first_, first_->next));
    }
    forget();
}

void BlockList::seal(Block* block, const Word* end) noexcept {
    block->used_words = static_cast<std::uint32_t>(end - block->begin());
    block->publish_label();
    append(block);
}

void BlockList::append(Block* block) noexcept {
    block->next = nullptr;
    (last_ != nullptr ? last_->next : first_) = block;
    last_ = block;
    ++size_;
    bytes_ += block->bytes;
}

void BlockList::unlink(Block* block) noexcept {
    Block* previous = nullptr;
    for (Block* each = first_; each != block; each = each->next) {
        previous = each;
    }
    (previous != nullptr ? previous->next : first_) = block->next;
    last_ = last_ == block ? previous : last_;
    --size_;
    bytes_ -= block->bytes;
}

}  // namespace tare::detail
