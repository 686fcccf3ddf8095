#pragma once

#include <string_view>

#include <tare/detail/event.hpp>
#include <tare/detail/label.hpp>

namespace tare::detail {

/// Stores a 32-bit id from the name table. The smallest event, but each distinct name costs a
/// lock once and its memory for good.
struct InternedNames {
    static constexpr std::string_view name = "interned";
    using Key = NameId;

    static Key key(const Label& label) noexcept { return label.id; }
    static constexpr std::size_t words(Key /*id*/) noexcept { return 1; }
    static void encode(Word* out, Key id) noexcept { *out = id; }
    static DecodedName decode(const Word* in) noexcept { return {interned_text(*in), 1, *in}; }
};

}  // namespace tare::detail
