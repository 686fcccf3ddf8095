#include "profiler/record/place_log.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include <tare/detail/pages.hpp>

namespace tare::detail {

PlaceEntry* PlaceLog::add(RecordingFile& file, const ThreadIdentity& thread, PlaceEntry entry,
                          std::string_view text) noexcept {
    const std::size_t bytes = PlaceEntry::bytes_with(text.size());
    if (bytes > unused_.size()) {
        const std::size_t usual_bytes = blocks_ == 0 ? page_bytes : RecordingFile::usual_slot_bytes;
        Block* const block = file.take_block(std::max(usual_bytes, sizeof(Block) + bytes));
        if (block == nullptr) {
            return nullptr;
        }
        block->thread = thread;
        block->sequence = blocks_++;
        block->content = Content::places;
        block->publish_label();
        first_ = first_ != nullptr ? first_ : block;
        unused_ = Memory{block->memory, block->bytes}.subspan(sizeof(Block));
    }
    entry.text_bytes = static_cast<std::uint32_t>(text.size());
    const std::uint32_t index = std::exchange(entry.index, unwritten);
    auto* const copy =
        new (std::exchange(unused_, unused_.subspan(bytes)).data()) PlaceEntry{entry};
    text.copy(reinterpret_cast<char*>(copy + 1), text.size());
    std::atomic_ref{copy->index}.store(index, std::memory_order_release);
    return copy;
}

void PlaceLog::rename(const ThreadIdentity& thread) noexcept {
    if (first_ != nullptr) {
        first_->thread = thread;
        first_->publish_label();
    }
}

}  // namespace tare::detail
