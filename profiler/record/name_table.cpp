#include "profiler/record/name_table.hpp"

#include <array>
#include <memory_resource>
#include <mutex>
#include <new>
#include <unordered_map>

#include <tare/detail/label.hpp>

#include "profiler/record/page_resource.hpp"

namespace tare::detail {

constinit std::mutex name_table_mutex;

namespace {

struct Index {
    std::pmr::monotonic_buffer_resource arena{block_bytes, &immortal<PageResource>()};
    std::pmr::unordered_map<std::string_view, NameId> ids{&arena};
};

constexpr std::size_t chunk_names = 4096;
using Chunk = std::array<std::string_view, chunk_names>;

// Chunks never move or go away, so decoding takes no lock: whoever holds an id got it after its
// text was stored.
constinit std::array<Chunk*, 4096> chunks{};

std::string_view& slot(NameId id) noexcept { return (*chunks[id / chunk_names])[id % chunk_names]; }

/// Returns 0 if the table is full.
NameId find_or_add(std::string_view text) {
    const std::lock_guard lock{name_table_mutex};
    auto& index = immortal<Index>();
    if (const auto found = index.ids.find(text); found != index.ids.end()) {
        return found->second;
    }
    const auto id = static_cast<NameId>(index.ids.size() + 1);
    if (id / chunk_names == chunks.size()) {
        return 0;
    }
    std::pmr::polymorphic_allocator<char> allocator{&index.arena};
    if (Chunk*& chunk = chunks[id / chunk_names]; chunk == nullptr) {
        chunk = allocator.new_object<Chunk>();
    }
    char* const copy = allocator.allocate(text.size() + 1);
    copy[text.copy(copy, text.size())] = '\0';
    index.ids.emplace(slot(id) = {copy, text.size()}, id);
    return id;
}

Label label_for(NameId id) noexcept {
    const std::string_view text = interned_text(id);
    return {text.data(), static_cast<std::uint32_t>(text.size()), id};
}

}  // namespace

Label intern(std::string_view text) noexcept {
    try {
        return label_for(text.size() <= max_name_bytes ? find_or_add(text) : 0);
    } catch (const std::bad_alloc&) {
        return label_for(0);
    }
}

std::string_view interned_text(NameId id) noexcept { return id != 0 ? slot(id) : lost_name; }

}  // namespace tare::detail
