#pragma once

#include <span>
#include <string_view>

#include <tare/strategies/names/inline_copy.hpp>

#include "profiler/model/losses.hpp"

namespace tare::detail {

using DecodeName = DecodedName (*)(const Word*) noexcept;

inline constexpr std::size_t async_id_words = words_for(sizeof(std::uint64_t));
inline constexpr std::size_t tick_event_words = 1 + words_for(sizeof(Ticks));

/// An id, and for a beginning also a name.
template <bool named>
struct AsyncPayload {
    struct Key {
        std::uint64_t id;
        std::string_view name;
    };
    static std::size_t words(Key key) noexcept {
        return async_id_words + (named ? InlineCopyNames::words(key.name) : 0);
    }
    static void encode(Word* out, Key key) noexcept {
        store_words(out, key.id);
        if (named) {
            InlineCopyNames::encode(out + async_id_words, key.name);
        }
    }
};

struct Event {
    Kind kind;
    Word value;
    std::span<const Word> payload;
    DecodedName name;  ///< If its kind has one.
};

constexpr bool begins_range(Kind kind) noexcept {
    return kind == Kind::begin || kind == Kind::begin_text || kind == Kind::next;
}

constexpr bool ends_range(Kind kind) noexcept { return kind == Kind::end || kind == Kind::next; }

constexpr bool begins_async_span(Kind kind) noexcept {
    return kind == Kind::async_begin || kind == Kind::async_begin_text;
}

/// What is lost with an event of that kind.
constexpr Losses losses_of(Kind kind) noexcept {
    return {begins_range(kind) || begins_async_span(kind) ? 1U : 0U,
            kind == Kind::mark || kind == Kind::counter ? 1U : 0U};
}

constexpr Kind kind_of(Word header) noexcept { return static_cast<Kind>(header >> value_bits); }

/// Returns the end of what it wrote.
inline Word* write_tick(Word* at, Ticks ticks) noexcept {
    *at = make_header(Kind::tick, 0);
    store_words(at + 1, ticks);
    return at + tick_event_words;
}

/// How far a reader of one thread's events has come, in ticks.
struct EventTime {
    Ticks base = 0;  ///< Of the latest tick event.
    Ticks now = 0;

    /// To the time of a timed event.
    void move_to(Word header) noexcept { now = base + (header & max_value); }
};

/// Reads the event whose header is at `at`, and moves `time` on to it.
[[gnu::always_inline]] inline Event read_event(const Word* at, DecodeName decode_name,
                                               EventTime& time) noexcept {
    const Kind kind = kind_of(*at);
    const Word value = *at++ & max_value;
    if (is_timed(kind)) {
        time.move_to(value);
    }
    DecodedName name{};
    std::size_t words = 0;
    switch (kind) {
        case Kind::begin:
        case Kind::next:
        case Kind::mark:
            name = decode_name(at);
            break;
        case Kind::begin_text:
            name = InlineCopyNames::decode(at);
            break;
        case Kind::async_begin:
        case Kind::async_begin_text:
            name = (kind == Kind::async_begin ? decode_name
                                              : &InlineCopyNames::decode)(at + async_id_words);
            [[fallthrough]];
        case Kind::async_end:
            words = async_id_words;
            break;
        case Kind::counter:
            words = CounterPayload::words({});
            break;
        case Kind::tick:
            time.now = time.base = load_words<Ticks>(at);
            words = tick_event_words - 1;
            break;
        case Kind::forward:
        case Kind::backward:
            words = LinkPayload::words({});
            break;
        case Kind::attachment:
            words = value % (Word{1} << attachment_length_bits);
            break;
        case Kind::inputs:
            words = value;
            break;
        case Kind::end:
        case Kind::gap:
        case Kind::abandon:
            break;
    }
    return {kind, value, {at, words + name.words}, name};
}

}  // namespace tare::detail
