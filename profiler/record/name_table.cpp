#include <array>
#include <mutex>
#include <new>
#include <string>
#include <unordered_map>

#include <tare/detail/label.hpp>

namespace tare::detail {
namespace {

constexpr std::size_t chunk_names = 4096;
using Chunk = std::array<std::string, chunk_names>;

// Chunks never move or go away, so decoding takes no lock: whoever holds an id got it after its
// text was stored.
constinit std::array<Chunk*, 4096> chunks{};
constinit std::mutex table_mutex;

std::string& slot(NameId id) noexcept { return (*chunks[id / chunk_names])[id % chunk_names]; }

/// Returns 0 if the table is full.
NameId find_or_add(std::string_view text) {
    const std::lock_guard lock{table_mutex};
    static auto* const ids = new std::unordered_map<std::string_view, NameId>;
    if (const auto found = ids->find(text); found != ids->end()) {
        return found->second;
    }
    const auto id = static_cast<NameId>(ids->size() + 1);
    if (id / chunk_names == chunks.size()) {
        return 0;
    }
    if (Chunk*& chunk = chunks[id / chunk_names]; chunk == nullptr) {
        chunk = new Chunk;
    }
    ids->emplace(slot(id) = text, id);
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

std::string_view interned_text(NameId id) noexcept {
    return id != 0 ? std::string_view{slot(id)} : lost_name;
}

}  // namespace tare::detail
