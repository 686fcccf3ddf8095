#include "profiler/control/file_note.hpp"

#include <utility>

#include "profiler/base/fault_guard.hpp"
#include "profiler/control/threadless_block.hpp"
#include "profiler/formats/chunks.hpp"

namespace tare::detail {

bool FileNote::write(std::string_view payload) {
    std::string chunk;
    native::append_chunk(chunk, type_, 0, sequence_ + 1, payload);
    chunk_ = std::move(chunk);
    ++sequence_;
    return copy_to_slot();
}

bool FileNote::copy_to_slot() {
    if (chunk_.empty()) {
        return true;
    }
    renew_fault_guard();
    Block*& slot = slots_.at(older_);
    if (const std::size_t bytes = sizeof(Block) + chunk_.size();
        slot == nullptr || slot->bytes < bytes) {
        Block* const larger = take_threadless_block(file_, bytes, Content::note);
        if (larger == nullptr) {
            return false;
        }
        release_block(std::exchange(slot, larger));
    }
    chunk_.copy(reinterpret_cast<char*>(slot->begin()), chunk_.size());
    older_ = 1 - older_;
    return true;
}

}  // namespace tare::detail
