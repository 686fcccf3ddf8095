#pragma once

#include <algorithm>
#include <string_view>

#include <tare/detail/recorder.hpp>
#include <tare/net_event.hpp>
#include <tare/strategies/clock/tsc.hpp>

namespace tare {
class NetEventGuard;
}

namespace tare::detail {

/// The names strategy of a net's recording. An event's "name" is all of its fields, which the
/// recorder carries as bytes and the dump unpacks. The only note is that of a cancelled event.
struct NetFields {
    using Key = NetEvent;

    /// The two lengths, the four small numbers and the iteration. The texts follow.
    static constexpr std::size_t head_words = 8;

    [[gnu::always_inline]] static std::size_t words(const Key& event) noexcept {
        return head_words + words_for(event.name.size() + event.category.size());
    }

    [[gnu::always_inline]] static void encode(Word* out, const Key& event) noexcept {
        out[0] = static_cast<Word>(event.name.size());
        out[1] = static_cast<Word>(event.category.size());
        out[2] = static_cast<Word>(event.op);
        out[3] = static_cast<Word>(event.task);
        out[4] = static_cast<Word>(event.stream);
        out[5] = static_cast<Word>(event.thread);
        store_words(out + 6, event.iteration);
        char* const text = reinterpret_cast<char*>(out + head_words);
        std::ranges::copy(event.category, std::ranges::copy(event.name, text).out);
    }

    static DecodedName decode(const Word* in) noexcept {
        const std::size_t bytes = head_words * sizeof(Word) + in[0] + in[1];
        return {{reinterpret_cast<const char*>(in), bytes}, words_for(bytes)};
    }

    static NetEvent unpack(std::string_view bytes) noexcept {
        const auto* const in = reinterpret_cast<const Word*>(bytes.data());
        bytes.remove_prefix(head_words * sizeof(Word));
        return {bytes.substr(0, in[0]),          bytes.substr(in[0]),     static_cast<int>(in[2]),
                static_cast<int>(in[3]),         static_cast<int>(in[4]), static_cast<int>(in[5]),
                load_words<std::int64_t>(in + 6)};
    }
};

struct NetThread {
    /// The cursor that it used last. No two recordings have one epoch, so that tells whose it is.
    Cursor* writing = nullptr;
    const NetEventGuard* innermost = nullptr;
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local NetThread net_thread;

template <>
struct RecorderState<TscClock, NetFields> {
    static Cursor& cursor() noexcept { return *net_thread.writing; }
    static Channel& channel() noexcept { return *net_thread.writing->channel; }
};
using NetRecorder = Recorder<TscClock, NetFields>;

}  // namespace tare::detail
