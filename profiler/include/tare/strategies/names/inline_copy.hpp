#pragma once

#include <cstring>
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
    [[gnu::always_inline]] static void encode(Word* out, Key text) noexcept {
        out[0] = static_cast<Word>(text.size());
        char* const copy = reinterpret_cast<char*>(out + 1);
        if (!copy_in_two<16>(text, copy) && !copy_in_two<8>(text, copy) &&
            !copy_in_two<4>(text, copy)) {
            std::char_traits<char>::copy(copy, text.data(), text.size());
        }
    }
    static DecodedName decode(const Word* in) noexcept {
        const Key text{reinterpret_cast<const char*>(in + 1), in[0]};
        return {text, words(text)};
    }

private:
    /// Copies the first and the last `bytes`, if those cover the text. That spares most names a
    /// call of memmove.
    template <std::size_t bytes>
    [[gnu::always_inline]] static bool copy_in_two(Key text, char* copy) noexcept {
        const std::size_t last_part = text.size() - bytes;
        if (last_part > bytes) {
            return false;
        }
        // Hidden from GCC, which would warn of this branch where the text lies in a smaller array.
        const char* source = text.data();
        __asm__("" : "+r"(source));
        std::memcpy(copy, source, bytes);
        std::memcpy(copy + last_part, source + last_part, bytes);
        return true;
    }
};

}  // namespace tare::detail
