#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include <tare/detail/label.hpp>

namespace tare::detail {

/// Keeps one copy of each text, and numbers them from 1.
class TextIds {
public:
    NameId id_of(std::string_view text) {
        if (const auto found = ids_.find(text); found != ids_.end()) {
            return found->second;
        }
        const std::string& copy = texts_.emplace_back(text);
        return ids_[copy] = static_cast<NameId>(texts_.size());
    }

    /// It stays where it is for as long as this lasts.
    [[nodiscard]] const std::string& operator[](NameId id) const { return texts_[id - 1]; }
    [[nodiscard]] std::size_t size() const { return texts_.size(); }

private:
    std::deque<std::string> texts_;
    std::unordered_map<std::string_view, NameId> ids_;
};

}  // namespace tare::detail
