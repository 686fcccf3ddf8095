#include "profiler/record/call_tree.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include "profiler/base/keep_errno.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

/// The tree and its first places.
constexpr std::size_t first_mapping_bytes = 2 * page_bytes;
static_assert(sizeof(CallTree) < first_mapping_bytes);

constexpr std::uint64_t scatter = 0x9E3779B97F4A7C15U;

/// Every dynamic range pays for it, and std::hash would take as long as the rest of the range.
std::uint64_t hash_of(std::string_view text) noexcept {
    std::uint64_t hash = text.size();
    const auto add_word_at = [&](std::size_t offset) {
        std::uint64_t word = 0;
        std::memcpy(&word, text.data() + offset, sizeof(word));
        hash = std::rotl((hash ^ word) * scatter, 32);
    };
    if (text.size() < sizeof(hash)) {
        for (const char letter : text) {
            hash = hash << 8U | static_cast<unsigned char>(letter);
        }
        return hash;
    }
    for (std::size_t offset = 0; offset + sizeof(hash) < text.size(); offset += sizeof(hash)) {
        add_word_at(offset);
    }
    add_word_at(text.size() - sizeof(hash));
    return hash;
}

/// Counts `bytes` against the writer's recording, unless they take it over `quarters` of its limit.
bool claim(const Writer& writer, std::size_t bytes, std::size_t quarters) noexcept {
    const std::lock_guard lock{session_mutex};
    Session* const session = session_of(writer);
    if (session == nullptr || session->bytes + bytes > session->setup.memory_limit / 4 * quarters) {
        return false;
    }
    session->bytes += bytes;
    return true;
}

}  // namespace

CallTree::CallTree() noexcept : table_{page_bytes / sizeof(void*)} {
    nowhere_.parent = &nowhere_;
    std::ranges::fill(recent, &nowhere_);
    lost_.text = lost_name;
    add_to_list(lost_);
    return_to_root();
}

CallTree* CallTree::make() noexcept {
    const Memory memory = map_pages(first_mapping_bytes);
    if (memory.empty()) {
        return nullptr;
    }
    auto* const tree = new (memory.data()) CallTree;
    tree->unused_ = memory.subspan(sizeof(CallTree));
    if (tree->table_.elements().empty()) {
        tree->release();
        return nullptr;
    }
    return tree;
}

void CallTree::release() noexcept {
    if (holders_.fetch_sub(1, std::memory_order_acq_rel) > 1) {
        return;
    }
    while (Mapping* const mapping = mappings_) {
        mappings_ = mapping->earlier;
        unmap_pages({reinterpret_cast<std::byte*>(mapping), mapping->bytes});
    }
    const Memory own{reinterpret_cast<std::byte*>(this), first_mapping_bytes};
    this->~CallTree();
    unmap_pages(own);
}

[[gnu::flatten]] bool PlaceCursor::look_up(NameId name, std::string_view text) noexcept {
    // No place has a flat one for its parent, so this finds nothing inside those.
    SampledPlace* const place =
        static_cast<CallTree*>(this)->slot_for(current.load_relaxed(), name, text);
    if (place == nullptr) [[unlikely]] {
        return false;
    }
    if (name != 0) {
        recent_for(name) = place;
    }
    place->count_call();
    current.store_release(place);
    return true;
}

void CallTree::begin_range(const Writer& writer, const BackEndEvent& event) noexcept {
    Place* const caller = current.load_relaxed();
    SampledPlace* place = flat_depth_ == 0 ? place_for(writer, caller, event) : nullptr;
    if (place == nullptr) [[unlikely]] {
        place = place_for(writer, nullptr, event);
        place = place != nullptr ? place : &lost_;
        if (flat_depth_ < returns_.size()) {
            returns_[flat_depth_] = caller;
        }
        ++flat_depth_;
    } else if (event.name_id != 0) {
        recent_for(event.name_id) = place;
    }
    place->count_call();
    if (flat_depth_ <= returns_.size()) {
        current.store_release(place);
    }
}

void CallTree::end_range() noexcept {
    if (flat_depth_ == 0) {
        if (!leave()) {
            root_.count_call();
        }
    } else if (--flat_depth_ < returns_.size()) {
        current.store_release(returns_[flat_depth_]);
    }
}

void CallTree::return_to_root() noexcept {
    flat_depth_ = 0;
    current.store_release(&root_);
}

SampledPlace*& CallTree::slot_for(const Place* parent, NameId name,
                                  std::string_view text) noexcept {
    const std::span<SampledPlace*> slots = table_.elements();
    const std::uint64_t of_name = name != 0 ? name : hash_of(text);
    // The top bits of a product depend on all the bits of its factors.
    const std::uint64_t hash =
        (of_name ^ reinterpret_cast<std::uintptr_t>(parent) << 16U) * scatter;
    for (std::uint64_t at = hash >> std::countl_zero(slots.size() - 1);; ++at) {
        SampledPlace*& slot = slots[at & (slots.size() - 1)];
        if (slot == nullptr ||
            (slot->parent == parent && slot->name == name && (name != 0 || slot->text == text))) {
            return slot;
        }
    }
}

SampledPlace* CallTree::place_for(const Writer& writer, Place* parent,
                                  const BackEndEvent& event) noexcept {
    SampledPlace* const known = slot_for(parent, event.name_id, event.name);
    return known != nullptr ? known : add_place(writer, parent, event);
}

SampledPlace* CallTree::add_place(const Writer& writer, Place* parent,
                                  const BackEndEvent& event) noexcept {
    const std::size_t text_bytes = event.name_id != 0 ? 0 : event.name.size();
    constexpr std::size_t alignment = alignof(SampledPlace);
    const std::size_t bytes =
        sizeof(SampledPlace) + (text_bytes + alignment - 1) / alignment * alignment;
    if (!make_room(writer, parent == nullptr, bytes)) {
        return nullptr;
    }
    auto* const place = new (std::exchange(unused_, unused_.subspan(bytes)).data()) SampledPlace;
    place->parent = parent;
    place->name = event.name_id;
    char* const copy = reinterpret_cast<char*>(place + 1);
    place->text =
        event.name_id != 0 ? event.name : std::string_view{copy, event.name.copy(copy, text_bytes)};
    add_to_list(*place);
    if (writer.file != nullptr && !session_mutex.is_held_by_this_thread()) {
        const KeepErrno keep_errno;
        const std::lock_guard lock{session_mutex};
        if (session_of(writer) != nullptr && place->entry == nullptr && is_copied_) {
            is_copied_ = copy_place(*writer.file, *place);
        }
    }
    return slot_for(parent, place->name, place->text) = place;
}

bool CallTree::make_room(const Writer& writer, bool is_flat, std::size_t bytes) noexcept {
    const std::size_t slots = table_.elements().size();
    // Paths leave room in the table, so that flat places seldom have to double it.
    const bool is_crowded = last_in_list_->index >= (is_flat ? slots / 8 * 7 : slots / 2);
    bool& may_add = is_flat ? may_add_names_ : may_add_paths_;
    if (may_add && !is_crowded && bytes <= unused_.size()) {
        return true;
    }
    if (!may_add || session_mutex.is_held_by_this_thread()) {
        return false;
    }
    const KeepErrno keep_errno;
    constexpr std::size_t usual_bytes = 8 * page_bytes;
    const std::size_t new_bytes =
        bytes > unused_.size() ? std::max(usual_bytes, sizeof(Mapping) + bytes) : 0;
    if (!claim(writer, new_bytes + (is_crowded ? slots * sizeof(void*) : 0), is_flat ? 4 : 3)) {
        may_add = new_bytes > usual_bytes;  // One long name does not end the others' chances.
        return false;
    }
    if (const Memory memory = new_bytes > 0 ? map_pages(new_bytes) : Memory{}; !memory.empty()) {
        mappings_ = new (memory.data()) Mapping{mappings_, memory.size()};
        unused_ = memory.subspan(sizeof(Mapping));
    }
    if (PageArray<SampledPlace*> larger{is_crowded ? 2 * slots : 0}; !larger.elements().empty()) {
        table_ = std::move(larger);
        for (SampledPlace* place = lost_.next_in_list; place != nullptr;
             place = place->next_in_list) {
            slot_for(place->parent, place->name, place->text) = place;
        }
    }
    return may_add = bytes <= unused_.size() && (!is_crowded || table_.elements().size() > slots);
}

void CallTree::add_to_list(SampledPlace& place) noexcept {
    place.index = last_in_list_->index + 1;
    std::exchange(last_in_list_, &place)->next_in_list.store(&place, std::memory_order_release);
}

bool CallTree::copy_place(RecordingFile& file, SampledPlace& place) noexcept {
    const auto* const parent = static_cast<const SampledPlace*>(place.parent);
    const bool is_root = &place == &root_;
    place.entry =
        log_.add(file, thread,
                 {.index = place.index,
                  .parent = parent != nullptr ? static_cast<std::int32_t>(parent->index) : -1,
                  .name = place.name,
                  .calls = place.calls.load_relaxed(),
                  .self_ns = is_root ? unsampled_ns : place.self_ns.load(),
                  .squared_ns = place.squared_ns},
                 place.name == 0 ? place.text : "");
    if (place.entry != nullptr) {
        place.copy_of_calls.store_relaxed(
            reinterpret_cast<Atomic<std::uint64_t>*>(&place.entry->calls));
    }
    return place.entry != nullptr;
}

void CallTree::copy_to(RecordingFile& file) noexcept {
    log_ = {};
    is_copied_ = true;
    for (SampledPlace* place = &root_; place != nullptr && is_copied_;
         place = place->next_in_list) {
        is_copied_ = copy_place(file, *place);
    }
}

void CallTree::rename(const ThreadIdentity& identity) noexcept { log_.rename(thread = identity); }

void CallTree::charge(SampledPlace& place, std::int64_t length_ns) const noexcept {
    constexpr auto relaxed = std::memory_order_relaxed;
    const auto length = static_cast<double>(length_ns);
    const std::int64_t self_ns = place.self_ns.load(relaxed) + length_ns;
    const double squared_ns = place.squared_ns.load(relaxed) + length * length;
    place.self_ns.store(self_ns, relaxed);
    place.squared_ns.store(squared_ns, relaxed);
    if (place.entry != nullptr && &place != &root_) {
        place.entry->self_ns = self_ns;
        place.entry->squared_ns = squared_ns;
    }
}

void CallTree::add_unsampled(std::int64_t length_ns) noexcept {
    unsampled_ns += length_ns;
    if (root_.entry != nullptr) {
        root_.entry->self_ns = unsampled_ns;
    }
}

}  // namespace tare::detail
