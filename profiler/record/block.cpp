#include "profiler/record/block.hpp"

#include <new>
#include <utility>

namespace tare::detail {
namespace {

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
    return make_block(source.acquire(full_bytes), &source);
}

Block* heap_block(std::size_t words) noexcept {
    const std::size_t bytes = sizeof(Block) + words * sizeof(Word);
    auto* const data = new (std::nothrow) std::byte[bytes];
    return data != nullptr ? make_block({data, bytes}, nullptr) : nullptr;
}

void release_block(Block* block) noexcept {
    if (block == nullptr || block->holders.fetch_sub(1, std::memory_order_acq_rel) > 1) {
        return;
    }
    BlockSource* const source = block->source;
    const Memory memory{reinterpret_cast<std::byte*>(block), block->bytes};
    block->~Block();
    if (source != nullptr) {
        source->release(memory);
    } else {
        delete[] memory.data();
    }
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
}

}  // namespace tare::detail
