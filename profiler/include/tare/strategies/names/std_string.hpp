#pragma once

#include <deque>
#include <new>
#include <string>
#include <string_view>

#include <tare/detail/event.hpp>
#include <tare/detail/label.hpp>

namespace tare::detail {

/// Builds a std::string for each range. Safe for any name, but it takes 32 bytes and a constructor
/// call, and a heap allocation once the name passes 15 bytes.
struct StdStringNames {
    static constexpr std::string_view name = "std_string";
    using Key = std::string_view;
    /// A deque never moves its strings, so the trace can read them while a late writer adds more.
    using SideStore = std::deque<std::string>;

    static Key key(const Label& label) noexcept { return label.text(); }
    static constexpr std::size_t words(Key /*text*/) noexcept { return words_for(sizeof(void*)); }
    static void encode(Word* out, Key text, SideStore& store) noexcept {
        try {
            store_words<const std::string*>(out, &store.emplace_back(text));
        } catch (const std::bad_alloc&) {
            store_words<const std::string*>(out, nullptr);
        }
    }
    static DecodedName decode(const Word* in) noexcept {
        const auto* const text = load_words<const std::string*>(in);
        return {text != nullptr ? std::string_view{*text} : lost_name, words({})};
    }
};

}  // namespace tare::detail
