#include "profiler/record/call_tree.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include "profiler/base/keep_errno.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/name_table.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

/// The tree and its first nodes.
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

[[gnu::flatten]] bool CallTreeCursor::look_up(NameId name, std::string_view text) noexcept {
    // No node has a flat one for its parent, so this finds nothing inside those.
    SampledNode* const node =
        static_cast<CallTree*>(this)->slot_for(current.load_relaxed(), name, text);
    if (node == nullptr) [[unlikely]] {
        return false;
    }
    if (name != 0) {
        recent_for(name) = node;
    }
    node->count_call();
    current.store_release(node);
    return true;
}

void CallTree::begin_range(const Writer& writer, const BackEndEvent& event) noexcept {
    CallTreeNode* const caller = current.load_relaxed();
    SampledNode* node = flat_depth_ == 0 ? node_for(writer, caller, event) : nullptr;
    if (node == nullptr) [[unlikely]] {
        node = node_for(writer, nullptr, event);
        node = node != nullptr ? node : &lost_;
        if (flat_depth_ < returns_.size()) {
            returns_[flat_depth_] = caller;
        }
        ++flat_depth_;
    } else if (event.name_id != 0) {
        recent_for(event.name_id) = node;
    }
    node->count_call();
    if (flat_depth_ <= returns_.size()) {
        current.store_release(node);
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

void CallTree::add_hook_costs(const Writer& writer, const HookCosts& costs) noexcept {
    const NameId name = intern_for(static_cast<Hook>(costs.hook), "").id;
    if (SampledNode* const node =
            name != 0 ? node_for(writer, nullptr, {.name_id = name}) : nullptr) {
        const std::lock_guard lock{session_mutex};
        node->count_call();
        charge(*node, costs.inside_ticks);
        charge_off_cpu(*node, costs.outside_ticks);
    }
}

void CallTree::return_to_root() noexcept {
    flat_depth_ = 0;
    current.store_release(&root_);
}

SampledNode*& CallTree::slot_for(const CallTreeNode* parent, NameId name,
                                 std::string_view text) noexcept {
    const std::span<SampledNode*> slots = table_.elements();
    const std::uint64_t of_name = name != 0 ? name : hash_of(text);
    // The top bits of a product depend on all the bits of its factors.
    const std::uint64_t hash =
        (of_name ^ reinterpret_cast<std::uintptr_t>(parent) << 16U) * scatter;
    for (std::uint64_t at = hash >> std::countl_zero(slots.size() - 1);; ++at) {
        SampledNode*& slot = slots[at & (slots.size() - 1)];
        if (slot == nullptr ||
            (slot->parent == parent && slot->name == name && (name != 0 || slot->text == text))) {
            return slot;
        }
    }
}

SampledNode* CallTree::node_for(const Writer& writer, CallTreeNode* parent,
                                const BackEndEvent& event) noexcept {
    SampledNode* const known = slot_for(parent, event.name_id, event.name);
    return known != nullptr ? known : add_node(writer, parent, event);
}

SampledNode* CallTree::add_node(const Writer& writer, CallTreeNode* parent,
                                const BackEndEvent& event) noexcept {
    const std::size_t text_bytes = event.name_id != 0 ? 0 : event.name.size();
    constexpr std::size_t alignment = alignof(SampledNode);
    const std::size_t bytes =
        sizeof(SampledNode) + (text_bytes + alignment - 1) / alignment * alignment;
    if (!make_room(writer, parent == nullptr, bytes)) {
        return nullptr;
    }
    auto* const node = new (std::exchange(unused_, unused_.subspan(bytes)).data()) SampledNode;
    node->parent = parent;
    node->name = event.name_id;
    char* const copy = reinterpret_cast<char*>(node + 1);
    node->text =
        event.name_id != 0 ? event.name : std::string_view{copy, event.name.copy(copy, text_bytes)};
    add_to_list(*node);
    if (writer.file != nullptr && !session_mutex.is_held_by_this_thread()) {
        const KeepErrno keep_errno;
        const std::lock_guard lock{session_mutex};
        if (session_of(writer) != nullptr && node->entry == nullptr && is_copied_) {
            is_copied_ = copy_node(*writer.file, *node);
        }
    }
    return slot_for(parent, node->name, node->text) = node;
}

bool CallTree::make_room(const Writer& writer, bool is_flat, std::size_t bytes) noexcept {
    const std::size_t slots = table_.elements().size();
    // Paths leave room in the table, so that flat nodes seldom have to double it.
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
    if (PageArray<SampledNode*> larger{is_crowded ? 2 * slots : 0}; !larger.elements().empty()) {
        table_ = std::move(larger);
        for (SampledNode* node = lost_.next_in_list; node != nullptr; node = node->next_in_list) {
            slot_for(node->parent, node->name, node->text) = node;
        }
    }
    return may_add = bytes <= unused_.size() && (!is_crowded || table_.elements().size() > slots);
}

void CallTree::add_to_list(SampledNode& node) noexcept {
    node.index = last_in_list_->index + 1;
    std::exchange(last_in_list_, &node)->next_in_list.store(&node, std::memory_order_release);
}

bool CallTree::copy_node(RecordingFile& file, SampledNode& node) noexcept {
    const auto* const parent = static_cast<const SampledNode*>(node.parent);
    const bool is_root = &node == &root_;
    node.entry =
        log_.add(file, thread,
                 {.index = node.index,
                  .parent = parent != nullptr ? static_cast<std::int32_t>(parent->index) : -1,
                  .name = node.name,
                  .calls = node.calls.load_relaxed(),
                  .self_ns = is_root ? unsampled_ns : node.self_ns.load(),
                  .squared_ns = node.squared_ns,
                  .off_cpu_ns = node.off_cpu_ns},
                 node.name == 0 ? node.text : "");
    if (node.entry != nullptr) {
        node.copy_of_calls.store_relaxed(
            reinterpret_cast<Atomic<std::uint64_t>*>(&node.entry->calls));
    }
    return node.entry != nullptr;
}

void CallTree::copy_to(RecordingFile& file) noexcept {
    log_ = {};
    is_copied_ = true;
    for (SampledNode* node = &root_; node != nullptr && is_copied_; node = node->next_in_list) {
        is_copied_ = copy_node(file, *node);
    }
}

void CallTree::rename(const ThreadIdentity& identity) noexcept { log_.rename(thread = identity); }

void CallTree::charge(SampledNode& node, std::int64_t length_ns) const noexcept {
    constexpr auto relaxed = std::memory_order_relaxed;
    const auto length = static_cast<double>(length_ns);
    const std::int64_t self_ns = node.self_ns.load(relaxed) + length_ns;
    const double squared_ns = node.squared_ns.load(relaxed) + length * length;
    node.self_ns.store(self_ns, relaxed);
    node.squared_ns.store(squared_ns, relaxed);
    if (node.entry != nullptr && &node != &root_) {
        node.entry->self_ns = self_ns;
        node.entry->squared_ns = squared_ns;
    }
}

void CallTree::charge_off_cpu(SampledNode& node, std::int64_t length_ns) const noexcept {
    if (length_ns > 0 && &node != &root_) {
        const std::int64_t sum_ns = node.off_cpu_ns += length_ns;
        if (node.entry != nullptr) {
            node.entry->off_cpu_ns = sum_ns;
        }
    }
}

void CallTree::start_again() noexcept {
    return_to_root();
    joined_ns = read_posix_clock(CLOCK_MONOTONIC);
    last_sampled = nullptr;
    off_cpu.watch_this_thread();
}

void CallTree::add_unsampled(std::int64_t length_ns) noexcept {
    unsampled_ns += length_ns;
    if (root_.entry != nullptr) {
        root_.entry->self_ns = unsampled_ns;
    }
}

}  // namespace tare::detail
