#pragma once

#include <tare/detail/shipped.hpp>

namespace tare::detail {

/// A beginning's name, followed by the whole event of its link.
template <Kind direction>
struct LinkedName {
    struct Key {
        NameId name;
        Link link;
    };
    static constexpr std::size_t words(Key key) noexcept {
        return 2 + LinkPayload::words(key.link);
    }
    static void encode(Word* out, Key key) noexcept {
        out[0] = key.name;
        out[1] = make_header(direction, 0);
        LinkPayload::encode(out + 2, key.link);
    }
    static BackEndEvent back_end_event(Key key) noexcept {
        return {interned_text(key.name), key.link, direction == Kind::backward, key.name};
    }
};

template <Kind direction>
[[gnu::always_inline]] inline void push_linked(const Label& label, Link link) noexcept {
    if (const Epoch epoch = Shipped::live(); epoch != off) {
        Shipped::emit<Kind::begin, LinkedName<direction>>(epoch, {label.id, link});
    }
}

}  // namespace tare::detail
