#pragma once

#include <string_view>

#include <tare/detail/event.hpp>
#include <tare/detail/label.hpp>

namespace tare::detail {

/// Stores a pointer to the text. It needs no table, but takes twice the room of an id, ends at the
/// first NUL, and dangles if the text goes away before the trace is read.
struct ConstCharNames {
    static constexpr std::string_view name = "const_char";
    using Key = const char*;

    static Key key(const Label& label) noexcept { return label.data; }
    static constexpr std::size_t words(Key /*text*/) noexcept { return words_for(sizeof(Key)); }
    static void encode(Word* out, Key text) noexcept { store_words(out, text); }
    static DecodedName decode(const Word* in) noexcept {
        const Key text = load_words<Key>(in);
        return {text, words(text)};
    }
};

}  // namespace tare::detail
