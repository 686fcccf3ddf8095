#pragma once

#include <algorithm>
#include <array>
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

/// A kernel call's attachment has its tag's id, its rank and its device. With `tag_follows` for the
/// id, it then has the tag as a text.
inline constexpr std::size_t kernel_call_words = 3;
inline constexpr Word tag_follows = 0xFFFFFFFE;

/// The payload of Extension::event_costs.
struct EventCosts {
    /// A count of plain events, and the ticks that they took.
    Word events = 0;
    Word ticks = 0;
};

/// The payload of Extension::payload_costs: the ticks that `priced_words` add, as the text of a
/// name, and as inputs or an attachment.
struct PayloadCosts {
    Word text_ticks = 0;
    Word inputs_ticks = 0;

    static constexpr std::size_t priced_words = 1024;
};

/// The payload of Extension::hook_costs: the ticks that a Hook adds to `priced_calls`, within their
/// own ranges and around them.
struct HookCosts {
    Word hook = 0;
    Word inside_ticks = 0;
    Word outside_ticks = 0;

    static constexpr int priced_calls = 256;
};

/// The payload of Extension::usage: what the kernel counted for the thread in the `window_ticks`
/// that end at the event.
struct UsageReading {
    Ticks window_ticks = 0;
    std::uint64_t off_cpu_ns = 0;
    /// Most kernels only sample this at their timer's tick, so it means little in a short window.
    std::uint64_t kernel_ns = 0;
    Word minor_faults = 0;
    Word major_faults = 0;
    Word voluntary_switches = 0;
    Word involuntary_switches = 0;
};

/// What follows the fixed words of a payload.
enum class Tail : std::uint8_t {
    none,
    name,      ///< As the names strategy encodes it.
    text,      ///< A length, and that many bytes.
    counted,   ///< As many words as the header's value.
    attached,  ///< As many words as the header's value gives below its type.
    extended,  ///< As many words as the last fixed word gives below its type.
};

struct PayloadLayout {
    Kind kind;
    std::size_t fixed_words;
    Tail tail;
};

/// The grammar of a block, for every reader of one.
inline constexpr std::array<PayloadLayout, 16> payload_layouts{{
    {Kind::end, NoPayload::words({}), Tail::none},
    {Kind::begin, 0, Tail::name},
    {Kind::next, 0, Tail::name},
    {Kind::mark, 0, Tail::name},
    {Kind::begin_text, 0, Tail::text},
    {Kind::async_begin, async_id_words, Tail::name},
    {Kind::async_begin_text, async_id_words, Tail::text},
    {Kind::async_end, async_id_words, Tail::none},
    {Kind::extension, 1, Tail::extended},
    {Kind::counter, CounterPayload::words({}), Tail::none},
    {Kind::forward, LinkPayload::words({}), Tail::none},
    {Kind::backward, LinkPayload::words({}), Tail::none},
    {Kind::attachment, 0, Tail::attached},
    {Kind::inputs, 0, Tail::counted},
    {Kind::abandon, 0, Tail::none},
    {Kind::tick, tick_event_words - 1, Tail::none},
}};

constexpr const PayloadLayout& layout_of(Kind kind) noexcept {
    return payload_layouts[static_cast<std::size_t>(kind)];
}

static_assert(payload_layouts.size() == std::size_t{1} << (32 - value_bits));
static_assert(std::ranges::all_of(payload_layouts,
                                  [](const PayloadLayout& layout) {
                                      return &layout == &layout_of(layout.kind);
                                  }),
              "each kind's layout is at that kind's place");
static_assert(layout_of(Kind::end).fixed_words == 0 && layout_of(Kind::end).tail == Tail::none &&
                  layout_of(Kind::begin).fixed_words == 0 &&
                  layout_of(Kind::begin).tail == Tail::name,
              "the fast loops of the decoders and the flight recorder step over these two unaided");

// The parts of what type_and_length() makes.
constexpr Word type_in(Word word) noexcept { return word >> length_bits; }
constexpr std::size_t length_in(Word word) noexcept { return word % (Word{1} << length_bits); }

/// The length of a tail that is no name or text. `payload` must hold its fixed words.
constexpr std::size_t words_of_tail(Tail tail, Word value, const Word* payload) noexcept {
    if (tail == Tail::attached || tail == Tail::extended) {
        return length_in(tail == Tail::attached ? value : *payload);
    }
    return tail == Tail::counted ? value : 0;
}

struct Event {
    Kind kind;
    Word value;
    std::span<const Word> payload;
    DecodedName name;  ///< If its kind has one.

    /// Whether it is that extension, with at least the words of a `Value`.
    template <class Value = NoPayload>
    [[nodiscard]] bool is(Extension type) const noexcept {
        return kind == Kind::extension && type_in(payload[0]) == static_cast<Word>(type) &&
               (std::is_empty_v<Value> || payload.size() > words_for(sizeof(Value)));
    }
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

inline constexpr std::size_t gap_event_words = 2;

/// The words of an extension event that holds a `Value`.
template <class Value>
inline constexpr std::size_t extension_words = 2 + words_for(sizeof(Value));

// These write what follows an extension's header, and return the end of it.
inline Word* write_gap_payload(Word* at) noexcept {
    *at = type_and_length(Extension::gap, 0);
    return at + 1;
}
inline Word* write_extension_payload(Word* at, Extension type, const auto& value) noexcept {
    *at = type_and_length(type, words_for(sizeof(value)));
    store_words(at + 1, value);
    return at + 1 + words_for(sizeof(value));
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
    if (kind == Kind::tick) {
        time.now = time.base = load_words<Ticks>(at);
    }
    const PayloadLayout& layout = layout_of(kind);
    DecodedName name{};
    if (layout.tail == Tail::name) {
        name = decode_name(at + layout.fixed_words);
    } else if (layout.tail == Tail::text) {
        name = InlineCopyNames::decode(at + layout.fixed_words);
    }
    const std::size_t words = layout.fixed_words + words_of_tail(layout.tail, value, at);
    return {kind, value, {at, words + name.words}, name};
}

}  // namespace tare::detail
