#include "profiler/record/name_table.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <mutex>

#include <tare/detail/label.hpp>

#include "profiler/base/keep_errno.hpp"
#include "profiler/record/object_pool.hpp"
#include "profiler/record/page_array.hpp"
#include "profiler/record/session_mutex.hpp"

namespace tare::detail {

constinit OnOwnPages<std::mutex> name_table_mutex_pages;

namespace {

constexpr std::size_t chunk_names = 4096;

struct NameEntry {
    std::string_view text;
    const CallSite* latest_site;  ///< Guarded by the table's lock.
    Hook hook;
};

// Chunks never move or go away, so decoding takes no lock: whoever holds an id got it after its
// text was stored.
constinit std::array<NameEntry*, 4096> chunks{};

constinit std::atomic<NameId> name_count{0};

constinit NameMirror* mirrors = nullptr;

constinit std::atomic<const CallSite*> latest_site{nullptr};

NameEntry& entry_of(NameId id) noexcept { return chunks[id / chunk_names][id % chunk_names]; }
std::string_view& text_at(NameId id) noexcept { return entry_of(id).text; }

/// It takes its memory from the kernel, as a standard container could not without throwing.
class NameTable {
public:
    /// Returns 0 if there is no room.
    NameId find_or_add(std::string_view text, Hook hook = Hook::none) noexcept {
        if (2 * std::size_t{name_count} >= slots_.elements().size() && !grow()) {
            return 0;
        }
        NameId& slot = slot_for(text, hook);
        slot = slot != 0 ? slot : add(text, hook);
        return slot;
    }

    /// Does nothing if it has the site already, or has no room for it.
    void add_site(NameId name, std::string_view file, std::uint32_t line) noexcept {
        constexpr std::size_t most_of_one_name = 16;  // It keeps this search short.
        std::size_t namesakes = 0;
        for (const CallSite* site = entry_of(name).latest_site; site != nullptr;
             site = site->earlier_of_name) {
            if ((site->line == line && text_at(site->file) == file) ||
                ++namesakes == most_of_one_name) {
                return;
            }
        }
        const std::size_t bytes = sizeof(CallSite) + text_at(name).size() + file.size();
        const NameId file_id = site_bytes_ + bytes <= most_call_site_bytes ? find_or_add(file) : 0;
        CallSite* const site = file_id != 0 ? sites_.make() : nullptr;
        if (site == nullptr) {
            return;
        }
        site_bytes_ += bytes;
        *site = {name, file_id, line, latest_site, entry_of(name).latest_site};
        latest_site = entry_of(name).latest_site = site;
        for (NameMirror* mirror = mirrors; mirror != nullptr; mirror = mirror->next_mirror) {
            mirror->add_call_site(*site);
        }
    }

private:
    /// The slot that has the text's id, or the empty one where it belongs.
    NameId& slot_for(std::string_view text, Hook hook) noexcept {
        const std::span<NameId> slots = slots_.elements();
        for (std::size_t place = std::hash<std::string_view>{}(text);; ++place) {
            if (NameId& slot = slots[place % slots.size()];
                slot == 0 || (text_at(slot) == text && entry_of(slot).hook == hook)) {
                return slot;
            }
        }
    }

    bool grow() noexcept {
        PageArray<NameId> larger{std::max<std::size_t>(1024, 2 * slots_.elements().size())};
        if (larger.elements().empty()) {
            return false;
        }
        slots_ = std::move(larger);
        for (NameId id = 1; id <= name_count; ++id) {
            slot_for(text_at(id), entry_of(id).hook) = id;
        }
        return true;
    }

    NameId add(std::string_view text, Hook hook) noexcept {
        const NameId id = name_count + 1;
        if (id / chunk_names == chunks.size()) {
            return 0;
        }
        NameEntry*& chunk = chunks[id / chunk_names];
        if (chunk == nullptr) {
            chunk = reinterpret_cast<NameEntry*>(map_pages(chunk_names * sizeof(NameEntry)).data());
        }
        if (unused_.size() <= text.size()) {
            unused_ = map_pages(std::max(block_bytes, text.size() + 1));
        }
        if (chunk == nullptr || unused_.empty()) {
            return 0;
        }
        // Fresh pages are zero, so the text ends in NUL.
        char* const copy = reinterpret_cast<char*>(unused_.data());
        text_at(id) = {copy, text.copy(copy, text.size())};
        entry_of(id).hook = hook;
        unused_ = unused_.subspan(text.size() + 1);
        for (NameMirror* mirror = mirrors; mirror != nullptr; mirror = mirror->next_mirror) {
            mirror->add_name(id, text, hook);
        }
        return name_count = id;
    }

    /// A hash table of ids, with linear probing.
    PageArray<NameId> slots_;
    Memory unused_;  ///< For texts.
    ObjectPool<CallSite> sites_;
    std::size_t site_bytes_ = 0;
};

}  // namespace

Label intern(std::string_view text) noexcept { return intern_at(text, {}, 0); }

Label intern_at(std::string_view text, std::string_view file, std::uint32_t line) noexcept {
    return intern_for(Hook::none, text, file, line);
}

Label intern_for(Hook hook, std::string_view text, std::string_view file,
                 std::uint32_t line) noexcept {
    NameId id = 0;
    // A fork holds both locks while the host's handlers run.
    if (text.size() <= max_name_bytes && !session_mutex.is_held_by_this_thread()) {
        const KeepErrno keep_errno;
        const std::lock_guard lock{name_table_mutex};
        id = immortal<NameTable>().find_or_add(text, hook);
        if (id != 0 && !file.empty()) {
            immortal<NameTable>().add_site(id, file, line);
        }
    }
    const std::string_view kept = interned_text(id);
    return {kept.data(), static_cast<std::uint32_t>(kept.size()), id};
}

const CallSite* latest_call_site() noexcept { return latest_site; }

NameId interned_names() noexcept { return name_count; }

void mirror_names_to(NameMirror& mirror) noexcept {
    const std::lock_guard lock{name_table_mutex};
    for (NameId id = 1; id <= name_count; ++id) {
        mirror.add_name(id, text_at(id), entry_of(id).hook);
    }
    for (const CallSite* site = latest_site; site != nullptr; site = site->earlier) {
        mirror.add_call_site(*site);
    }
    mirror.next_mirror = std::exchange(mirrors, &mirror);
}

void stop_mirroring_names_to(NameMirror& mirror) noexcept {
    const std::lock_guard lock{name_table_mutex};
    for (NameMirror** link = &mirrors; *link != nullptr; link = &(*link)->next_mirror) {
        if (*link == &mirror) {
            *link = mirror.next_mirror;
            return;
        }
    }
}

void forget_name_mirrors() noexcept { mirrors = nullptr; }

std::string_view interned_text(NameId id) noexcept {
    // An id that was read back from a file may be any number.
    return id - 1 < name_count.load(std::memory_order_relaxed) ? text_at(id) : lost_name;
}

Hook hook_of(NameId id) noexcept {
    return id - 1 < name_count.load(std::memory_order_relaxed) ? entry_of(id).hook : Hook::none;
}

}  // namespace tare::detail
