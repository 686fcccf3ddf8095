#pragma once

#include <string_view>

#include <tare/strategies/names/inline_copy.hpp>

namespace tare::detail {

/// Domains and registered strings are interned names. Domain 0 is the default.
struct Message {
    NameId domain = 0;
    NameId registered = 0;
    std::string_view text{};  ///< If it is not registered.
};

/// The tick at which a range was popped, while another domain's was still open inside it.
using PoppedEarlyPayload = AttachmentPayload<Attachment::popped_early, Ticks>;

/// The collector's names strategy: a domain, and an id or a text.
struct MessageNames {
    using Key = Message;
    static constexpr Word is_id = Word{1} << 31U;

    static std::size_t words(Key key) noexcept {
        return 1 + (key.registered != 0 ? 1 : InlineCopyNames::words(key.text));
    }
    static void encode(Word* out, Key key) noexcept {
        out[0] = key.domain;
        if (key.registered != 0) {
            out[1] = is_id | key.registered;
        } else {
            InlineCopyNames::encode(out + 1, key.text);
        }
    }
    static DecodedName decode(const Word* in) noexcept {
        if (in[1] >= is_id) {
            return {interned_text(in[1] - is_id), 2, in[1] - is_id};
        }
        const DecodedName text = InlineCopyNames::decode(in + 1);
        return {text.text, 1 + text.words};
    }
    static NameId domain_of(const Word* in) noexcept { return in[0]; }
};

/// The beginning of an asynchronous span.
struct StartedMessage {
    struct Key {
        std::uint64_t id;
        Message message;
    };
    static std::size_t words(Key key) noexcept { return 2 + MessageNames::words(key.message); }
    static void encode(Word* out, Key key) noexcept {
        store_words(out, key.id);
        MessageNames::encode(out + 2, key.message);
    }
};

}  // namespace tare::detail
