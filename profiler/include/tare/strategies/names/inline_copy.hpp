#pragma once

#include <algorithm>
#include <string_view>

#include <tare/detail/event.hpp>
#include <tare/detail/label.hpp>

namespace tare::detail {

/// Copies the text into the event. Safe for any name and never allocates, but time and memory grow
/// with the length. TARE_RANGE_DYNAMIC uses it.
struct InlineCopyNames {
    static constexpr std::string_view name = "inline_copy";
    using Key = std::string_view;

    static Key key(const Label& label) noexcept { return label.text(); }
    static constexpr std::size_t words(Key text) noexcept { return 1 + words_for(text.size()); }
    static void encode(Word* out, Key text) noexcept {
        out[0] = static_cast<Word>(text.size());
        std::copy(text.begin(), text.end(), reinterpret_cast<char*>(out + 1));
    }
    static DecodedName decode(const Word* in) noexcept {
        const Key text{reinterpret_cast<const char*>(in + 1), in[0]};
        return {text, words(text)};
    }
};

}  // namespace tare::detail
