#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tare::detail {

using Word = std::uint32_t;
using Ticks = std::uint64_t;

/// An event is a header word, 4 bits of kind over 28 bits of value, and then its payload.
/// A .tare file whose program was killed holds events so, and formats/native.md specifies them.
enum class Kind : std::uint8_t {
    // The value is the ticks since the thread's latest tick event.
    end,               ///< No payload.
    begin,             ///< A name, as the names strategy encodes it.
    next,              ///< An end and a begin at one instant. A name.
    mark,              ///< A name.
    begin_text,        ///< A length and that many bytes.
    async_begin,       ///< An id, and a name.
    async_begin_text,  ///< An id, a length and that many bytes.
    async_end,         ///< An id.
    extension,         ///< A word with an Extension over a length, and then that many words.
    counter,           ///< The id of an interned name, and a double.
    // These read no clock.
    forward,     ///< A Link, for the innermost range.
    backward,    ///< A Link, for the innermost range.
    attachment,  ///< For the innermost range. The value is an Attachment over the payload's length.
    inputs,      ///< For the innermost range. The value is the length of the payload.
    abandon,     ///< The value counts open ranges whose ends were lost.
    /// Absolute ticks. Opens every block, and recurs before a value would overflow. Its own value
    /// is 0, so no header is all ones.
    tick,
};

/// What a layer may attach to a range. Only that layer knows the payload.
enum class Attachment : std::uint8_t {
    kernel_call,
    device_slot,   ///< Where the range's time on a device is kept.
    popped_early,  ///< When an NVTX range was popped, with another domain's still open inside it.
    cancelled,     ///< A net's event that is to be left out.
    id_number,     ///< The id that the program gave the range, as 64 bits.
    id_text,       ///< The same, as a length and that many bytes.
};

/// Timed events that have no kind of their own. A reader passes over those that it does not know.
enum class Extension : std::uint8_t {
    gap,            ///< From here to the next event, ranges were dropped.
    own_time,       ///< How many of the ticks that end here were spent in tare's cold path.
    event_costs,    ///< What a plain event costs on this thread, as it has just been measured.
    payload_costs,  ///< Likewise, what longer payloads add to that.
    usage,          ///< The thread's waits and page faults in the ticks that end here.
    hook_costs,     ///< What one kind of hook adds to each of its ranges from here on.
};

/// An attachment or an extension has its type over this many bits of length.
inline constexpr int length_bits = 20;
inline constexpr int value_bits = 28;
inline constexpr Word max_value = (Word{1} << value_bits) - 1;

/// Whether a time can be given as a value, which is the ticks since `base`. The upper halves must
/// agree too, so that the hot path can test the two halves of a counter side by side.
constexpr bool is_near(Ticks now, Ticks base) noexcept {
    return now - base <= max_value && (now ^ base) >> 32U == 0;
}

constexpr bool is_timed(Kind kind) noexcept { return kind < Kind::forward; }

constexpr Word make_header(Kind kind, Word value) noexcept {
    return static_cast<Word>(kind) << value_bits | value;
}

constexpr Word type_and_length(auto type, std::size_t words) noexcept {
    return static_cast<Word>(type) << length_bits | static_cast<Word>(words);
}

constexpr Word attachment_header(Attachment type, std::size_t words) noexcept {
    return make_header(Kind::attachment, type_and_length(type, words));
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

struct CounterPayload {
    struct Key {
        Word name_id;
        double value;
    };
    static constexpr std::size_t words(Key /*key*/) noexcept { return 3; }
    static void encode(Word* out, Key key) noexcept {
        out[0] = key.name_id;
        store_words(out + 1, key.value);
    }
    static Key decode(const Word* in) noexcept { return {in[0], load_words<double>(in + 1)}; }
};

template <Attachment type, class Value>
struct AttachmentPayload {
    using Key = Value;
    static constexpr std::size_t words(Key /*value*/) noexcept { return words_for(sizeof(Value)); }
    static void encode(Word* out, Key value) noexcept {
        out[-1] = attachment_header(type, words(value));
        store_words(out, value);
    }
    static Value decode(const Word* in) noexcept { return load_words<Value>(in); }
};

}  // namespace tare::detail
