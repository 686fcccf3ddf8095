#include "profiler/control/name_log.hpp"

#include "profiler/base/fault_guard.hpp"
#include "profiler/control/threadless_block.hpp"
#include "profiler/decode/native/live_layout.hpp"

namespace tare::detail {

void NameLog::start() noexcept {
    stop();
    unused_ = {};
    mirror_names_to(*this);
}

Word* NameLog::take_room(std::size_t words) noexcept {
    if (channel_.session_id.load_relaxed() == off) {
        return nullptr;  // This may be a child process, which does not have the file.
    }
    renew_fault_guard();
    if (words > unused_.size()) {
        Block* const block = take_threadless_block(
            file_, std::max(RecordingFile::usual_slot_bytes, sizeof(Block) + words * sizeof(Word)),
            Content::names);
        if (block == nullptr) {
            return nullptr;
        }
        unused_ = {block->begin(), (block->bytes - sizeof(Block)) / sizeof(Word)};
    }
    return std::exchange(unused_, unused_.subspan(words)).data();
}

void NameLog::add_name(NameId id, std::string_view text, Hook hook) noexcept {
    if (Word* const at = take_room(native::words_of_name_entry(text))) {
        native::write_entry(at, id, text, hook);
    }
}

void NameLog::add_call_site(const CallSite& site) noexcept {
    if (Word* const at = take_room(native::words_of_call_site_entry)) {
        native::write_entry(at, site);
    }
}

}  // namespace tare::detail
