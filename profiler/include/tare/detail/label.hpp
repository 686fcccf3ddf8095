#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tare {
class Name;
}

namespace tare::detail {

using NameId = std::uint32_t;

/// A longer dynamic name drops its range and all inside it; a longer interned one becomes
/// `lost_name`.
inline constexpr std::size_t max_name_bytes = std::size_t{1} << 24;

/// Stands in, with id 0, for a name that could not be stored.
inline constexpr std::string_view lost_name = "(name lost: too long, or out of memory)";

/// A name in every form that a names strategy may want. The text ends in NUL and never goes away.
struct Label {
    const char* data;
    std::uint32_t size;
    NameId id;

    [[nodiscard]] std::string_view text() const noexcept { return {data, size}; }
};

/// What a names strategy reads back, and how many words it took.
struct DecodedName {
    std::string_view text;
    std::size_t words;
    NameId id = 0;  ///< 0 unless the text is interned.
};

/// Copies `text` into the process's name table, unless it is there already.
Label intern(std::string_view text) noexcept;

/// The same, and notes that the name is used at that line of that file.
Label intern_at(std::string_view text, std::string_view file, std::uint32_t line) noexcept;

std::string_view interned_text(NameId id) noexcept;

inline const Label& label_of(const Name& name) noexcept;

}  // namespace tare::detail
