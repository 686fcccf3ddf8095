#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tare/detail/label.hpp>

namespace tare::detail {

/// Keeps one copy of each text, and numbers them from 1. A trace may have millions of names, and a
/// standard map of strings would take several times the memory and the time.
class TextIds {
public:
    /// A text that `outlasts` this object is not copied.
    NameId id_of(std::string_view text, bool outlasts = false) {
        if (4 * texts_.size() >= 3 * slots_.size()) {
            grow();
        }
        const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
        Slot& slot = probe(hash, [&](const Slot& other) {
            return other.hash == hash && (*this)[other.id] == text;
        });
        if (slot.id == 0) {
            texts_.push_back(outlasts ? text : copy_of(text));
            slot = {hash, static_cast<NameId>(texts_.size())};
        }
        return slot.id;
    }

    /// The text stays where it is for as long as this object lasts.
    [[nodiscard]] std::string_view operator[](NameId id) const { return texts_[id - 1]; }
    [[nodiscard]] std::size_t size() const { return texts_.size(); }

private:
    struct Slot {
        std::uint32_t hash = 0;
        NameId id = 0;
    };

    /// The first slot for that hash that is free or that `matches`.
    Slot& probe(std::uint32_t hash, auto matches) {
        for (std::size_t index = hash;; ++index) {
            if (Slot& slot = slots_[index & (slots_.size() - 1)]; slot.id == 0 || matches(slot)) {
                return slot;
            }
        }
    }

    void grow() {
        const std::size_t size = std::max<std::size_t>(16, 2 * slots_.size());
        for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
            if (slot.id != 0) {
                probe(slot.hash, [](const Slot& /*other*/) { return false; }) = slot;
            }
        }
    }

    std::string_view copy_of(std::string_view text) {
        constexpr std::size_t chunk_bytes = 4096;
        if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < text.size()) {
            chunks_.emplace_back().reserve(std::max(chunk_bytes, text.size()));
        }
        const std::string_view chunk = chunks_.back() += text;
        return chunk.substr(chunk.size() - text.size());
    }

    /// No chunk grows past its reserved capacity, so no text moves.
    std::deque<std::string> chunks_;
    std::deque<std::string_view> texts_;
    /// An open-addressed table, whose size is a power of two.
    std::vector<Slot> slots_;
};

}  // namespace tare::detail
