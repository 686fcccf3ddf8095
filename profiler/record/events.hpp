#pragma once

#include <span>
#include <string_view>

#include <tare/strategies/names/inline_copy.hpp>

namespace tare::detail {

using DecodeName = DecodedName (*)(const Word*) noexcept;

/// An id, and for a beginning also a name.
template <bool named>
struct AsyncPayload {
    struct Key {
        std::uint64_t id;
        std::string_view name;
    };
    static std::size_t words(Key key) noexcept {
        return 2 + (named ? InlineCopyNames::words(key.name) : 0);
    }
    static void encode(Word* out, Key key) noexcept {
        store_words(out, key.id);
        if (named) {
            InlineCopyNames::encode(out + 2, key.name);
        }
    }
};

struct Event {
    Kind kind;
    Ticks ticks;
    Word value;
    const Word* payload;
    std::string_view name;
};

constexpr bool begins_range(Kind kind) noexcept {
    return kind == Kind::begin || kind == Kind::begin_text || kind == Kind::next;
}

constexpr bool ends_range(Kind kind) noexcept { return kind == Kind::end || kind == Kind::next; }

/// Reads one block's events.
template <class Visit>
void for_each_event(std::span<const Word> words, DecodeName decode_name, Visit visit) {
    Ticks ticks = 0;
    for (const Word* at = words.data(); at != words.data() + words.size();) {
        const auto kind = static_cast<Kind>(*at >> value_bits);
        const Word value = *at++ & max_value;
        ticks += is_timed(kind) ? value : 0;
        DecodedName rest{};
        switch (kind) {
            case Kind::begin:
            case Kind::next:
            case Kind::mark:
                rest = decode_name(at);
                break;
            case Kind::begin_text:
                rest = InlineCopyNames::decode(at);
                break;
            case Kind::async_begin:
                rest = InlineCopyNames::decode(at + 2);
                rest.words += 2;
                break;
            case Kind::tick:
                ticks = load_words<Ticks>(at);
                [[fallthrough]];
            case Kind::async_end:
                rest.words = 2;
                break;
            case Kind::forward:
            case Kind::backward:
                rest.words = LinkPayload::words({});
                break;
            case Kind::note:
            case Kind::device:
                rest.words = NotePayload::words({});
                break;
            case Kind::inputs:
                rest.words = value;
                break;
            case Kind::end:
            case Kind::abandon:
                break;
        }
        visit(Event{kind, ticks, value, at, rest.text});
        at += rest.words;
    }
}

}  // namespace tare::detail
