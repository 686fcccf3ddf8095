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

/// The collector's names strategy: a domain, and an id or a text. The recorder carries these as
/// bytes, which are unpacked when the trace is saved. A note holds the tick at which a range was
/// popped while another domain's was open inside it.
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
        const std::size_t words = 2 + (in[1] >= is_id ? 0 : words_for(in[1]));
        return {{reinterpret_cast<const char*>(in), words * sizeof(Word)}, words};
    }

    /// With its `text` filled in.
    static Message unpack(const void* bytes) noexcept {
        const auto* const in = static_cast<const Word*>(bytes);
        return {
            in[0], 0,
            in[1] >= is_id ? interned_text(in[1] - is_id) : InlineCopyNames::decode(in + 1).text};
    }
};

/// The beginning of an asynchronous span, with those bytes as its name.
struct StartedMessage {
    struct Key {
        std::uint64_t id;
        Message message;
    };
    static std::size_t words(Key key) noexcept { return 3 + MessageNames::words(key.message); }
    static void encode(Word* out, Key key) noexcept {
        store_words(out, key.id);
        out[2] = static_cast<Word>(MessageNames::words(key.message) * sizeof(Word));
        MessageNames::encode(out + 3, key.message);
    }
};

}  // namespace tare::detail
