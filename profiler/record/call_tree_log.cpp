#include "profiler/record/call_tree_log.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include <tare/detail/pages.hpp>

namespace tare::detail {

NodeEntry* CallTreeLog::add(RecordingFile& file, const ThreadIdentity& thread, NodeEntry entry,
                            std::string_view text) noexcept {
    const std::size_t bytes = NodeEntry::bytes_with(text.size());
    if (bytes > unused_.size()) {
        const std::size_t usual_bytes = blocks_ == 0 ? page_bytes : RecordingFile::usual_slot_bytes;
        Block* const block = file.take_block(std::max(usual_bytes, sizeof(Block) + bytes));
        if (block == nullptr) {
            return nullptr;
        }
        block->thread = thread;
        block->sequence = blocks_++;
        block->content = Content::call_tree;
        block->publish_label();
        first_ = first_ != nullptr ? first_ : block;
        unused_ = Memory{block->memory, block->bytes}.subspan(sizeof(Block));
    }
    entry.text_bytes = static_cast<std::uint32_t>(text.size());
    const std::uint32_t index = std::exchange(entry.index, unwritten);
    auto* const copy = new (std::exchange(unused_, unused_.subspan(bytes)).data()) NodeEntry{entry};
    text.copy(reinterpret_cast<char*>(copy + 1), text.size());
    std::atomic_ref{copy->index}.store(index, std::memory_order_release);
    return copy;
}

void CallTreeLog::rename(const ThreadIdentity& thread) noexcept {
    if (first_ != nullptr) {
        first_->thread = thread;
        first_->publish_label();
    }
}

}  // namespace tare::detail
