#include "profiler/record/block.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include <tare/detail/pages.hpp>

namespace tare::detail {
namespace {

// These two give blocks of whatever size they are asked for.

struct OversizeSource final : MappedSource {
    Memory acquire(std::size_t bytes) noexcept override { return map_pages(bytes); }
};

struct SnugSource final : BlockSource {
    Memory acquire(std::size_t bytes) noexcept override {
        auto* const data = static_cast<std::byte*>(std::malloc(bytes));
        return data != nullptr ? Memory{data, bytes} : Memory{};
    }
    void release(Memory memory) noexcept override { std::free(memory.data()); }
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

Block* acquire_block(BlockSource& source, std::size_t full_bytes) noexcept {
    if (Block* const block = make_block(source.reuse(), &source)) {
        block->is_fresh = false;
        return block;
    }
    return make_block(source.acquire(full_bytes), &source);
}

Block* oversize_block(std::size_t words) noexcept {
    return acquire_block(immortal<OversizeSource>(), sizeof(Block) + words * sizeof(Word));
}

Block* snug_block(std::size_t words) noexcept {
    return acquire_block(immortal<SnugSource>(), sizeof(Block) + words * sizeof(Word));
}

std::size_t touch_steps(Block& block, std::size_t ready, std::size_t needed) noexcept {
    // Eight pages. A step then comes too seldom to move a range's p99.9, and is over sooner than
    // the interrupts that set its p99.999.
    constexpr std::size_t step_bytes = std::size_t{32} * 1024;
    const std::size_t end = std::min(block.bytes, (needed / step_bytes + 1) * step_bytes);
    const Memory step = Memory{reinterpret_cast<std::byte*>(&block), end}.subspan(ready);
    // Most pages of a reused block are there already, and are not worth a system call.
    block.is_fresh ? populate_pages(step) : touch_by_writing(step);
    return end;
}

void release_block(Block* block) noexcept {
    if (block == nullptr || block->holders.fetch_sub(1, std::memory_order_acq_rel) > 1) {
        return;
    }
    BlockSource* const source = block->source;
    const Memory memory{reinterpret_cast<std::byte*>(block), block->bytes};
    block->~Block();
    source->release(memory);
}

BlockList::~BlockList() {
    while (first_ != nullptr) {
        release_block(std::exchange(first_, first_->next));
    }
}

void BlockList::seal(Block* block, const Word* end) noexcept {
    block->used_words = static_cast<std::size_t>(end - block->begin());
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
