#pragma once

#include "profiler/record/block.hpp"
#include "profiler/record/recording_file.hpp"

namespace tare::detail {

/// A block of at least `bytes`, labelled for `content` that belongs to no one thread. Null if the
/// file has no room.
inline Block* take_threadless_block(RecordingFile& file, std::size_t bytes,
                                    Content content) noexcept {
    Block* const block = file.take_block(bytes);
    if (block != nullptr) {
        block->thread.number = 1;  // Any nonzero number: 0 marks a free slot.
        block->sequence = 0;
        block->content = content;
        block->publish_label();
    }
    return block;
}

}  // namespace tare::detail
