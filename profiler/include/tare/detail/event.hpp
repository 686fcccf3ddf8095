#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tare::detail {

using Word = std::uint32_t;
using Ticks = std::uint64_t;

/// An event is a header word, 4 bits of kind over 28 bits of value, and then its payload.
/// This layout lives only in memory, so it is free to change.
enum class Kind : std::uint8_t {
    // The value is the ticks since the thread's previous event.
    end,          ///< No payload.
    begin,        ///< A name, as the names strategy encodes it.
    next,         ///< An end and a begin at one instant. A name.
    mark,         ///< A name.
    begin_text,   ///< A length and that many bytes.
    async_begin,  ///< An id, a length and that many bytes.
    async_end,    ///< An id.
    // These read no clock.
    forward,   ///< A Link, for the innermost range.
    backward,  ///< A Link, for the innermost range.
    note,      ///< A Note, for the innermost range. The layer that records says what it means.
    device,    ///< A Note of where the innermost range's device time is kept.
    inputs,    ///< For the innermost range. The value is the length of the payload.
    tick,      ///< Absolute ticks. Opens every block, and bridges a gap too long for a value.
    abandon,   ///< The value counts open ranges whose ends were lost.
};

inline constexpr int value_bits = 28;
inline constexpr Word max_value = (Word{1} << value_bits) - 1;

constexpr bool is_timed(Kind kind) noexcept { return kind < Kind::forward; }

constexpr Word make_header(Kind kind, Word value) noexcept {
    return static_cast<Word>(kind) << value_bits | value;
}

constexpr std::size_t words_for(std::size_t bytes) noexcept {
    return (bytes + sizeof(Word) - 1) / sizeof(Word);
}

template <class T>
void store_words(Word* out, const T& value) noexcept {
    std::memcpy(out, static_cast<const void*>(&value), sizeof(T));
}

template <class T>
T load_words(const Word* in) noexcept {
    T value{};
    std::memcpy(static_cast<void*>(&value), in, sizeof(T));
    return value;
}

struct NoPayload {
    struct Key {};
    static constexpr std::size_t words(Key /*key*/) noexcept { return 0; }
    static void encode(Word* /*out*/, Key /*key*/) noexcept {}
};

struct Link {
    std::int64_t number = -1;
    std::uint32_t thread = 0;
};

struct LinkPayload {
    using Key = Link;
    static constexpr std::size_t words(Link /*link*/) noexcept { return 3; }
    static void encode(Word* out, Link link) noexcept {
        out[0] = link.thread;
        store_words(out + 1, link.number);
    }
    static Link decode(const Word* in) noexcept {
        return {load_words<std::int64_t>(in + 1), in[0]};
    }
};

using Note = std::array<Word, 3>;

struct NotePayload {
    using Key = Note;
    static constexpr std::size_t words(Note note) noexcept { return note.size(); }
    static void encode(Word* out, Note note) noexcept { store_words(out, note); }
};

}  // namespace tare::detail
