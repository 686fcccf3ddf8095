#include "profiler/kernels/kernel_tag.hpp"

#include <mutex>

#include "profiler/record/name_table.hpp"
#include "profiler/record/session_mutex.hpp"

namespace tare::detail {

void KernelTag::set(std::string_view tag) noexcept {
    constexpr std::size_t most_interned_bytes = std::size_t{256} << 10;
    constexpr std::size_t bytes_to_keep_one = 32;
    if (tag.size() > sizeof(Text) || interned_bytes_ < most_interned_bytes ||
        session_mutex.is_held_by_this_thread()) {
        const NameId known = interned_names();
        const NameId id = intern(tag).id;
        interned_bytes_ += id > known ? tag.size() + bytes_to_keep_one : 0;
        id_ = id;
        return;
    }
    Text text{};
    tag.copy(reinterpret_cast<char*>(text.data()), tag.size());
    const std::lock_guard lock{name_table_mutex};  // A fork knows of this lock.
    SharedText& shared = texts_[(texts_set_ + 1) % 2];
    shared.bytes = tag.size();
    for (std::size_t index = 0; index * sizeof(text[0]) < tag.size(); ++index) {
        shared.words[index] = text[index];
    }
    ++texts_set_;
    id_ = tag_follows;
}

std::string_view KernelTag::copy_to(Text& text) const noexcept {
    for (;;) {
        const std::uint64_t number = texts_set_;
        const SharedText& shared = texts_[number % 2];
        const std::size_t bytes = shared.bytes;
        for (std::size_t index = 0; index * sizeof(text[0]) < bytes; ++index) {
            text[index] = shared.words[index];
        }
        if (number == texts_set_) {
            return {reinterpret_cast<const char*>(text.data()), bytes};
        }
    }
}

}  // namespace tare::detail
